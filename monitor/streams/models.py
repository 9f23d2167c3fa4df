from datetime import timedelta

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from inference.stream import StreamState, check_address
from monitor.fleet.models import Drone

SILENCE = timedelta(seconds=10)


class Stream(models.Model):
    drone = models.OneToOneField(Drone, models.CASCADE, related_name="stream")
    address = models.CharField(max_length=1000, help_text="rtsp://, rtmp:// or srt://")
    listens = models.BooleanField(
        "wait for the drone to connect",
        default=False,
        help_text="For DJI Pilot 2, which pushes RTMP. The address is then this server's own: rtmp://0.0.0.0:1935/live/KEY",
    )
    delay_s = models.FloatField(
        "video delay (s)",
        default=0.5,
        validators=[MinValueValidator(0), MaxValueValidator(60)],
        help_text="How much older a picture is when it arrives. Its position is looked up that far back.",
    )
    is_enabled = models.BooleanField("enabled", default=True)
    reported_state = models.CharField(max_length=10, default=StreamState.CONNECTING.value, editable=False)
    reported_reason = models.TextField(blank=True, editable=False)
    reported_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return f"Stream of {self.drone}"

    def clean(self) -> None:
        try:
            check_address(self.address, self.listens)
        except ValueError as error:
            raise ValidationError({"address": str(error)}) from error

    @property
    def state(self) -> str:
        return StreamState.DOWN if self._is_unattended else self.reported_state

    @property
    def reason(self) -> str:
        return "Nothing is reading it." if self._is_unattended else self.reported_reason

    @property
    def _is_unattended(self) -> bool:
        return timezone.now() - self.reported_at > SILENCE


def wanted_streams() -> models.QuerySet[Stream]:
    return Stream.objects.filter(is_enabled=True, drone__is_active=True).select_related("drone")
