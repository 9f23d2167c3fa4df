from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models
from django.db.models import Count, F, Max, Min, Q


def tally_earlier_flights(apps: Any, editor: Any) -> None:
    frames, tally = apps.get_model("ingest", "Frame").objects, apps.get_model("history", "Tally")
    rows = (
        frames.exclude(upload__flight=None)
        .values(flight_id=F("upload__flight"))
        .annotate(
            realm=Min("upload__realm"),
            first_frame_id=Min("id"),
            last_frame_id=Max("id"),
            frames=Count("id"),
            alerts=Count("id", filter=Q(verdict="alert")),
            unsure=Count("id", filter=Q(verdict="review")),
            unseen=Count("id", filter=~Q(could_not_see="")),
            thermal_frames=Count("id", filter=Q(modality="thermal")),
            unzoned=Count("id", filter=~Q(shutter_at=None) & ~Q(shutter_at=F("captured_at"))),
        )
    )
    tally.objects.bulk_create(tally(thermal=row.pop("thermal_frames"), **row) for row in rows)


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("fleet", "0002_silence"),
        ("ingest", "0002_frames_by_sender"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Survey",
            fields=[
                (
                    "flight",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="survey",
                        serialize=False,
                        to="fleet.flight",
                    ),
                ),
                ("last_frame_id", models.BigIntegerField(default=0)),
                ("frames", models.PositiveIntegerField(default=0)),
                ("origin", models.JSONField(null=True)),
                ("covered", models.BinaryField(null=True)),
                ("flown", models.BinaryField(null=True)),
                ("usable", models.PositiveIntegerField(default=0)),
                ("shortfalls", models.JSONField(default=dict)),
                ("unplaced_frame_ids", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "flight",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="tally",
                        serialize=False,
                        to="fleet.flight",
                    ),
                ),
                (
                    "realm",
                    models.CharField(
                        choices=[("current", "Current"), ("archive", "Archive"), ("exercise", "Exercise")],
                        default="current",
                        max_length=8,
                    ),
                ),
                ("first_frame_id", models.BigIntegerField()),
                ("last_frame_id", models.BigIntegerField()),
                ("frames", models.PositiveIntegerField(default=0)),
                ("alerts", models.PositiveIntegerField(default=0)),
                ("unsure", models.PositiveIntegerField(default=0)),
                ("unseen", models.PositiveIntegerField(default=0)),
                ("thermal", models.PositiveIntegerField(default=0)),
                ("unzoned", models.PositiveIntegerField(default=0)),
                ("joins", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Hotspot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("lat", models.FloatField()),
                ("lon", models.FloatField()),
                ("error_m", models.FloatField()),
                ("radius_m", models.FloatField()),
                ("peak_c", models.FloatField(null=True)),
                ("count", models.PositiveIntegerField()),
                ("is_fire_like", models.BooleanField(default=False)),
                ("is_saturated", models.BooleanField(default=False)),
                ("is_approximate", models.BooleanField(default=False)),
                ("last_seen_at", models.DateTimeField()),
                ("done_at", models.DateTimeField(null=True)),
                (
                    "done_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "flight",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="hotspots",
                        to="fleet.flight",
                    ),
                ),
                (
                    "frame",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ingest.frame"),
                ),
            ],
            options={
                "ordering": ["number"],
                "constraints": [models.UniqueConstraint(fields=("flight", "number"), name="one_hotspot_per_number")],
            },
        ),
        migrations.RunPython(tally_earlier_flights, migrations.RunPython.noop),
    ]
