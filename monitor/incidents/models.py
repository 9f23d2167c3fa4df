import math
from functools import cached_property
from typing import NamedTuple

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models import Q
from django.utils import timezone
from pydantic import TypeAdapter

from inference.analysis import SOURCES, UNBOXED_LABEL
from inference.geo import Location, Method, distance_m
from monitor.accounts.models import User
from monitor.ingest.models import Frame, Realm

LOCATION = TypeAdapter(Location)
TRIANGULATED, BY_HAND = "triangulated", "hand"


class Circle(NamedTuple):
    lat: float
    lon: float
    error_m: float


class Severity(models.TextChoices):
    LOW = "low", "Weak sightings"
    MEDIUM = "medium", "Smoke"
    HIGH = "high", "Flame or heat"


class Observation(models.Model):
    """What was seen and where. With no position, `method` is empty; with only a bearing, `lat` is."""

    realm = models.CharField(max_length=8, choices=Realm, default=Realm.CURRENT)
    labels = models.JSONField(default=list)
    score = models.FloatField(default=0)
    is_alert = models.BooleanField(default=False)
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
        return self.circle is not None

    @property
    def circle(self) -> Circle | None:
        """Where the fire is. None for a bearing, and for the drone's own position."""
        if self.lat is None or self.lon is None or self.method == Method.DRONE:
            return None
        return Circle(self.lat, self.lon, self.error_m or 0)

    @property
    def severity(self) -> Severity:
        if not self.is_alert:
            return Severity.LOW
        return Severity.MEDIUM if set(self.labels).isdisjoint(SOURCES) else Severity.HIGH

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
        """Takes in what another saw, but not where. A doubtful speck does not turn certain smoke into flame."""
        surest = max(self.is_alert, other.is_alert)
        labels = {label for each in (self, other) if each.is_alert == surest for label in each.labels}
        self.labels = sorted(labels - {UNBOXED_LABEL} if labels & {"fire", "smoke"} else labels)
        self.score = max(self.score, other.score)
        self.is_alert |= other.is_alert
        self.peak_c = max((peak for peak in (self.peak_c, other.peak_c) if peak is not None), default=None)


class Zone(models.Model):
    """Ground where fire is expected, for a time."""

    class Kind(models.TextChoices):
        PLANNED_BURN = "planned_burn"
        KNOWN_SOURCE = "known_source"

    name = models.CharField(max_length=120)
    kind = models.CharField(max_length=12, choices=Kind)
    area = models.JSONField()
    """A GeoJSON MultiPolygon."""
    starts_at = models.DateTimeField()
    expires_at = models.DateTimeField(db_index=True)
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    ended_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return self.name


class Incident(Observation):
    """One fire. Its id is the number that is said over the radio."""

    class Status(models.TextChoices):
        NEW = "new"
        SILENCED = "silenced"
        CLAIMED = "claimed"
        JUDGED = "judged"
        CLOSED = "closed"

    class Verdict(models.TextChoices):
        WILDFIRE = "wildfire", "Wildfire"
        KNOWN_BURN = "known_burn", "Known burn"
        FALSE_ALARM = "false_alarm", "False alarm"
        SECOND_LOOK = "second_look", "Second look"

    class Alarm(models.TextChoices):
        FIRST = "first", "First seen"
        SPOT = "spot", "Spot fire outside the known outline"
        DOUBLED = "doubled", "Its area has doubled"
        REKINDLED = "rekindled", "Seen again after it was closed"
        STRONGER = "stronger", "Stronger evidence has ended the mute"
        MOVED = "moved", "Found somewhere other than where it was claimed"
        UNJUDGED = "unjudged", "Claimed, but left with no verdict"
        SECOND_LOOK = "second_look", "Its second look is due"
        UNZONED = "unzoned", "Seen where or when no zone covers it"

    MUTING = (Verdict.KNOWN_BURN, Verdict.FALSE_ALARM)

    status = models.CharField(max_length=12, choices=Status, default=Status.NEW)
    version = models.PositiveIntegerField(default=0)
    """Counts its steps, so that an operator who acts on an old view can be told."""
    frame = models.ForeignKey(Frame, models.PROTECT, related_name="+")
    """The strongest evidence, or that of the latest alarm."""
    sighting_count = models.PositiveIntegerField(default=0)
    first_seen_at = models.DateTimeField()
    last_seen_at = models.DateTimeField()
    hotspots = models.JSONField(default=list)
    outline = models.JSONField(null=True)
    area_m2 = models.FloatField(null=True)

    opened_at = models.DateTimeField(default=timezone.now, db_index=True)
    opened_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    zone = models.ForeignKey(Zone, models.PROTECT, null=True, related_name="+")
    alarm_reason = models.CharField(max_length=12, choices=Alarm, default=Alarm.FIRST)
    alarm_place = models.JSONField(null=True)
    """The `Circle` of what set off a later alarm, which may not be at the pin."""
    alarmed_at = models.DateTimeField(null=True)
    first_claimed_at = models.DateTimeField(null=True)
    claimed_at = models.DateTimeField(null=True)
    claimed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    known = models.JSONField(null=True)
    """A `news.Known`: the fire as a person last took it in."""
    verdict = models.CharField(max_length=12, choices=Verdict, blank=True)
    verdict_reason = models.CharField(max_length=200, blank=True)
    judged_at = models.DateTimeField(null=True)
    judged_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    due_at = models.DateTimeField(null=True, db_index=True)
    """When its claim lapses, its second look is due or its mute ends."""
    closed_at = models.DateTimeField(null=True)
    closed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["status", "last_seen_at"], name="incident_by_status")]

    def __str__(self) -> str:
        return f"Incident {self.pk}"

    @property
    def is_muted(self) -> bool:
        return self.status == self.Status.JUDGED and self.verdict in self.MUTING


class Step(models.Model):
    """Something that a person, or else the system, did with an incident."""

    incident = models.ForeignKey(Incident, models.CASCADE, related_name="steps")
    kind = models.CharField(max_length=12)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    text = models.TextField()
    undo = models.JSONField(null=True, encoder=DjangoJSONEncoder)
    """What it takes to undo it, if that can be done."""
    is_undone = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text


class Sighting(Observation):
    """One fire in one shot. Without an incident, it is on the review list until someone dismisses it."""

    frame = models.ForeignKey(Frame, models.PROTECT, related_name="sightings")
    incident = models.ForeignKey(Incident, models.PROTECT, null=True, related_name="sightings")
    sender = models.CharField(max_length=32)
    flight_key = models.CharField(max_length=40)
    """The same for sightings that share a compass error."""
    captured_at = models.DateTimeField()
    patches = models.JSONField(default=list)
    """Its flame and heat on the ground, each a `Patch`."""
    marked_xy = models.JSONField(null=True)
    """The pixel that a person pointed at, where no model saw it."""
    models_used = models.JSONField(default=list)
    dismissed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        indexes = [
            models.Index(fields=["sender", "captured_at"], name="sighting_by_sender"),
            models.Index(fields=["incident", "error_m"], name="sighting_by_error"),
            models.Index(fields=["captured_at"], condition=Q(incident=None, dismissed_by=None), name="review_list"),
        ]

    def __str__(self) -> str:
        return f"Sighting {self.pk}"

    def merge(self, other: "Sighting") -> None:
        if other.is_alert >= self.is_alert:  # a doubtful speck beside a flame adds nothing to the outline
            self.patches = other.patches if other.is_alert > self.is_alert else self.patches + other.patches
        self.include(other)
        self.models_used = sorted({*self.models_used, *other.models_used})


def open_incidents() -> models.QuerySet[Incident]:
    return Incident.objects.filter(status__in=[each for each in Incident.Status if each != Incident.Status.CLOSED])


def review_list() -> models.QuerySet[Sighting]:
    return Sighting.objects.filter(incident=None, dismissed_by=None)
