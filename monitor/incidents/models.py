import math
from functools import cached_property

from django.conf import settings
from django.db import models
from django.db.models import Q
from pydantic import TypeAdapter

from inference.analysis import UNBOXED_LABEL
from inference.geo import Location, Method, distance_m
from monitor.accounts.models import User
from monitor.ingest.models import Frame, Realm

LOCATION = TypeAdapter(Location)
TRIANGULATED = "triangulated"


class Observation(models.Model):
    """What was seen and where. With no position, `method` is empty; with only a bearing, `lat` is."""

    realm = models.CharField(max_length=8, choices=Realm, default=Realm.CURRENT)
    labels = models.JSONField(default=list)
    score = models.FloatField(default=0)
    peak_c = models.FloatField(null=True)
    method = models.CharField(max_length=12, blank=True)
    lat = models.FloatField(null=True)
    lon = models.FloatField(null=True)
    error_m = models.FloatField(null=True)
    line_of_sight = models.JSONField(null=True)
    """A whole `Location`. For an incident, that of its best placed sighting."""

    class Meta:
        abstract = True

    @cached_property
    def location(self) -> Location | None:
        return LOCATION.validate_python(self.line_of_sight) if self.line_of_sight else None

    @property
    def on_the_ground(self) -> bool:
        return self.lat is not None and self.method != Method.DRONE

    def metres_from(self, other: "Observation") -> float:
        if self.lat is None or self.lon is None or other.lat is None or other.lon is None:
            return math.inf
        return distance_m(self.lat, self.lon, other.lat, other.lon)

    def place_at(self, location: Location | None) -> None:
        self.location = location
        self.line_of_sight = LOCATION.dump_python(location, mode="json") if location else None
        self.method = location.method if location else ""
        self.lat, self.lon, self.error_m = (location.lat, location.lon, location.error_m) if location else (None,) * 3

    def include(self, other: "Observation") -> None:
        """Takes in what another saw, but not where."""
        labels = {*self.labels, *other.labels}
        self.labels = sorted(labels - {UNBOXED_LABEL} if labels & {"fire", "smoke"} else labels)
        self.score = max(self.score, other.score)
        self.peak_c = max((peak for peak in (self.peak_c, other.peak_c) if peak is not None), default=None)


class Incident(Observation):
    """One fire. Its id is the number that is said over the radio."""

    class Status(models.TextChoices):
        NEW = "new"
        ACKNOWLEDGED = "acknowledged"
        CLOSED = "closed"

    status = models.CharField(max_length=12, choices=Status, default=Status.NEW)
    frame = models.ForeignKey(Frame, models.PROTECT, related_name="+")
    """The strongest evidence."""
    sighting_count = models.PositiveIntegerField(default=0)
    first_seen_at = models.DateTimeField()
    last_seen_at = models.DateTimeField()
    opened_at = models.DateTimeField(auto_now_add=True)
    opened_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    acknowledged_at = models.DateTimeField(null=True)
    acknowledged_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    acknowledged_place = models.JSONField(null=True)
    """Latitude and longitude as they stood then, if it was on the ground: where a crew may have been sent."""
    closed_at = models.DateTimeField(null=True)
    closed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["status", "last_seen_at"], name="incident_by_status")]

    def __str__(self) -> str:
        return f"Incident {self.pk}"

    @property
    def moved(self) -> bool:
        """Since it was acknowledged, it has been found on the ground for the first time, or found somewhere else."""
        if not self.acknowledged_at or not self.on_the_ground:
            return False
        place = self.acknowledged_place
        return not place or self.metres_from(Incident(lat=place[0], lon=place[1])) > settings.MERGE_DISTANCE_M


class Sighting(Observation):
    """One fire in one shot. Without an incident, it is on the review list until someone dismisses it."""

    frame = models.ForeignKey(Frame, models.PROTECT, related_name="sightings")
    incident = models.ForeignKey(Incident, models.PROTECT, null=True, related_name="sightings")
    sender = models.CharField(max_length=32)
    flight_key = models.CharField(max_length=40)
    """The same for sightings that share a compass error."""
    captured_at = models.DateTimeField()
    is_alert = models.BooleanField()
    models_used = models.JSONField(default=list)
    dismissed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        indexes = [
            models.Index(fields=["sender", "captured_at"], name="sighting_by_sender"),
            models.Index(fields=["captured_at"], condition=Q(incident=None, dismissed_by=None), name="review_list"),
        ]

    def __str__(self) -> str:
        return f"Sighting {self.pk}"

    def merge(self, other: "Sighting") -> None:
        self.include(other)
        self.is_alert |= other.is_alert
        self.models_used = sorted({*self.models_used, *other.models_used})


def open_incidents() -> models.QuerySet[Incident]:
    return Incident.objects.filter(status__in=[Incident.Status.NEW, Incident.Status.ACKNOWLEDGED])


def review_list() -> models.QuerySet[Sighting]:
    return Sighting.objects.filter(incident=None, dismissed_by=None)
