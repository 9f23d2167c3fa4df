from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

MOST_DAYS = 36500
DAYS = [MinValueValidator(1), MaxValueValidator(MOST_DAYS)]


class Retention(models.Model):
    """One row at most. With none, nothing expires."""

    clear_days = models.PositiveIntegerField(
        "days to keep clear pictures",
        null=True,
        blank=True,
        validators=DAYS,
        help_text="Counted from their arrival. Empty keeps them for ever. A fire that the models missed is in a clear "
        "picture, and deleting cannot be undone. Evidence, reviewed frames, hotspots and dataset members always stay.",
    )
    telemetry_days = models.PositiveIntegerField(
        "days to keep telemetry",
        null=True,
        blank=True,
        validators=DAYS,
        help_text="The positions that drones report between frames. Empty keeps them for ever. Frames keep their own.",
    )

    class Meta:
        verbose_name_plural = "retention"
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_retention")]

    def __str__(self) -> str:
        return "Retention"


class LatencyBucket(models.Model):
    """How many stills a stage took this long for. In the database, so that every process reports the same counts."""

    stage = models.CharField(max_length=8)
    is_bulk = models.BooleanField()
    limit_ms = models.BigIntegerField()
    count = models.BigIntegerField()
    sum_s = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["stage", "is_bulk", "limit_ms"], name="one_latency_bucket")]

    def __str__(self) -> str:
        return f"{self.stage} within {self.limit_ms} ms"
