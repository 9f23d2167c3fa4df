import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import monitor.dispatch.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("incidents", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Cursor",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("seq", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Destination",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=80, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("apprise", "Email, SMS or chat (Apprise)"),
                            ("webhook", "Signed webhook"),
                            ("tak", "TAK server"),
                        ],
                        default="apprise",
                        max_length=7,
                    ),
                ),
                ("url", models.CharField(max_length=2000, verbose_name="address")),
                ("is_active", models.BooleanField(default=True, verbose_name="active")),
                (
                    "when",
                    models.CharField(
                        choices=[
                            ("alarm", "As soon as it alarms"),
                            ("unclaimed", "Only if nobody claims it in time"),
                            ("confirmed", "Only once a person confirms it"),
                        ],
                        default="alarm",
                        max_length=9,
                        verbose_name="tell of a fire",
                    ),
                ),
                (
                    "min_severity",
                    models.CharField(
                        choices=[
                            ("low", "Low: every incident"),
                            ("medium", "Medium: smoke, flame or heat"),
                            ("high", "High: flame or heat"),
                        ],
                        default="low",
                        help_text="A confirmed wildfire is sent whatever its severity.",
                        max_length=6,
                        verbose_name="lowest severity",
                    ),
                ),
                ("area", models.JSONField(blank=True, null=True)),
                (
                    "escalate_after_min",
                    models.PositiveSmallIntegerField(
                        default=5,
                        help_text="An alarm that is still unclaimed after this long is sent again, marked as unclaimed.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1440),
                        ],
                        verbose_name="minutes to claim",
                    ),
                ),
                (
                    "wants_faults",
                    models.BooleanField(
                        default=True,
                        help_text="Such as a dead worker, or a drone gone silent in flight.",
                        verbose_name="tell of faults",
                    ),
                ),
                (
                    "wants_pictures",
                    models.BooleanField(
                        default=False, help_text="Where the service takes one.", verbose_name="attach the picture"
                    ),
                ),
                (
                    "signing_secret",
                    models.CharField(default=monitor.dispatch.models.new_signing_secret, editable=False, max_length=60),
                ),
                ("tls_authority", models.TextField(blank=True, verbose_name="certificate authority")),
                ("tls_identity", models.TextField(blank=True, verbose_name="client certificate and key")),
                ("lease", models.UUIDField(editable=False, null=True)),
                ("leased_until", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
            ],
        ),
        migrations.CreateModel(
            name="Outage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=200, unique=True)),
                ("text", models.TextField()),
                ("began_at", models.DateTimeField()),
                ("gone_at", models.DateTimeField(null=True)),
                ("announced", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="CapEdition",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64)),
                ("sent_at", models.DateTimeField(auto_now_add=True)),
                (
                    "incident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="incidents.incident"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("incident.alert", "Alert"),
                            ("incident.escalation", "Escalation"),
                            ("incident.update", "Update"),
                            ("incident.cancellation", "Cancellation"),
                            ("fault.began", "Fault"),
                            ("fault.ended", "End of fault"),
                            ("test", "Test"),
                        ],
                        max_length=24,
                    ),
                ),
                ("subject", models.CharField(db_index=True, max_length=40)),
                ("title", models.TextField()),
                ("body", models.TextField()),
                ("facts", models.JSONField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="written")),
                (
                    "state",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("sent", "Sent"), ("dropped", "Not sent")],
                        default="waiting",
                        max_length=7,
                    ),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="next attempt")),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("sent_at", models.DateTimeField(null=True, verbose_name="sent")),
                (
                    "destination",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="dispatch.destination",
                    ),
                ),
            ],
            options={
                "verbose_name": "message",
                "verbose_name_plural": "delivery log",
                "indexes": [
                    models.Index(
                        condition=models.Q(("state", "waiting")), fields=["destination", "id"], name="delivery_queue"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Briefing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("told", models.JSONField(null=True)),
                ("told_at", models.DateTimeField(null=True)),
                ("escalated", models.BooleanField(default=False)),
                ("inherited", models.BooleanField(default=False)),
                ("review_at", models.DateTimeField(db_index=True, null=True)),
                (
                    "incident",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="incidents.incident"
                    ),
                ),
                (
                    "destination",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="briefings", to="dispatch.destination"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("destination", "incident"), name="one_briefing_each")],
            },
        ),
    ]
