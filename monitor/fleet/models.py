from zoneinfo import available_timezones

from django.core.exceptions import ValidationError
from django.db import models


def validate_time_zone(name: str) -> None:
    if name not in available_timezones():
        raise ValidationError(f"{name} is not a time zone. Use a name such as Europe/Lisbon.")


class Drone(models.Model):
    name = models.CharField(max_length=80, unique=True)
    time_zone = models.CharField(
        max_length=64,
        blank=True,
        validators=[validate_time_zone],
        help_text="The zone its camera's clock is set to, such as Europe/Lisbon, if not the site's.",
    )
    is_active = models.BooleanField("active", default=True, help_text="A retired drone's tokens stop working.")
    last_frame_at = models.DateTimeField(null=True, editable=False)
    could_not_see = models.CharField(max_length=40, blank=True, editable=False)
    """Why its last frame could not be judged, if so."""
    lat = models.FloatField(null=True, editable=False)
    lon = models.FloatField(null=True, editable=False)
    position_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Mode(models.TextChoices):
    PATROL = "patrol"
    MOP_UP = "mop-up"


class Flight(models.Model):
    sender = models.CharField(max_length=32)
    name = models.CharField(max_length=120)
    mode = models.CharField(max_length=8, choices=Mode, default=Mode.PATROL)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint("sender", "name", name="one_flight_per_sender_and_name")]

    def __str__(self) -> str:
        return self.name
