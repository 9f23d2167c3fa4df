from zoneinfo import available_timezones

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Q

AIRBORNE_M = 5


def validate_time_zone(name: str) -> None:
    if name not in available_timezones():
        raise ValidationError(f"{name} is not a time zone. Use a name such as Europe/Lisbon.")


class State(models.TextChoices):
    FLYING = "flying"
    LANDED = "landed"

    @classmethod
    def at_height(cls, height_m: float) -> "State":
        """For a drone that does not say. It may be flying below where it took off."""
        return cls.FLYING if abs(height_m) > AIRBORNE_M else cls.LANDED


class Drone(models.Model):
    name = models.CharField(max_length=80, unique=True)
    time_zone = models.CharField(
        max_length=64,
        blank=True,
        validators=[validate_time_zone],
        help_text="The zone its camera's clock is set to, such as Europe/Lisbon, if not the site's.",
    )
    silence_s = models.PositiveIntegerField(
        "silence allowed (s)",
        default=10,
        validators=[MinValueValidator(3)],
        help_text="In flight, sending neither a picture nor telemetry for longer than this raises an alarm.",
    )
    is_active = models.BooleanField("active", default=True, help_text="A retired drone's tokens stop working.")
    is_exercise = models.BooleanField(default=False, editable=False)
    heard_at = models.DateTimeField(null=True, editable=False)
    """When a live picture or telemetry last arrived, analysed or not."""
    last_frame_id = models.BigIntegerField(null=True, editable=False)
    last_frame_at = models.DateTimeField(null=True, editable=False)
    could_not_see = models.CharField(max_length=40, blank=True, editable=False)
    """Why its last frame could not be judged, if so."""
    lat = models.FloatField(null=True, editable=False)
    lon = models.FloatField(null=True, editable=False)
    position_at = models.DateTimeField(null=True, editable=False)
    state = models.CharField(max_length=6, choices=State, blank=True, editable=False)
    heading = models.FloatField(null=True, editable=False)
    battery_percent = models.FloatField(null=True, editable=False)
    telemetry_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Fix(models.Model):
    """Where a drone and its camera were at one moment, as it reported."""

    drone = models.ForeignKey(Drone, models.CASCADE, related_name="fixes", db_index=False)
    at = models.DateTimeField()
    pose = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint("drone", "at", name="one_fix_per_moment")]

    def __str__(self) -> str:
        return f"{self.drone_id} at {self.at}"


class Mode(models.TextChoices):
    PATROL = "patrol"
    MOP_UP = "mop-up"


class Flight(models.Model):
    """Named by its sender, or else nameless and found by the pauses between frames."""

    sender = models.CharField(max_length=32)
    name = models.CharField(max_length=120, blank=True)
    mode = models.CharField(max_length=8, choices=Mode, default=Mode.PATROL)
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint("sender", "name", condition=~Q(name=""), name="one_flight_per_sender_and_name")
        ]
        indexes = [models.Index(fields=["sender", "ended_at"], name="flight_by_end")]

    def __str__(self) -> str:
        return self.name or f"{self.started_at:%Y-%m-%d %H:%M} to {self.ended_at:%H:%M}"
