import shapely
from django.db import models
from shapely.geometry.base import BaseGeometry

from inference.geo.spots import Patch
from monitor.accounts.models import User
from monitor.fleet.models import Flight
from monitor.ingest.models import Frame, Realm


class Tally(models.Model):
    """A flight's frames, counted as they are recorded, so that listing flights reads none of them."""

    flight = models.OneToOneField(Flight, models.CASCADE, primary_key=True, related_name="tally")
    realm = models.CharField(max_length=8, choices=Realm, default=Realm.CURRENT)
    first_frame_id = models.BigIntegerField()
    last_frame_id = models.BigIntegerField()
    frames = models.PositiveIntegerField(default=0)
    alerts = models.PositiveIntegerField(default=0)
    unsure = models.PositiveIntegerField(default=0)
    unseen = models.PositiveIntegerField(default=0)
    thermal = models.PositiveIntegerField(default=0)
    unzoned = models.PositiveIntegerField(default=0)
    """Timed by a camera's clock that is wrong or of unknown zone, as the flight's start and end then are."""
    joins = models.PositiveIntegerField(default=0)
    """How many flights have turned out to be part of this one."""

    def __str__(self) -> str:
        return f"{self.frames} frames"


class Survey(models.Model):
    """How far a flight's frames have been merged into its mop-up report, and the ground that those showed."""

    flight = models.OneToOneField(Flight, models.CASCADE, primary_key=True, related_name="survey")
    last_frame_id = models.BigIntegerField(default=0)
    frames = models.PositiveIntegerField(default=0)
    origin = models.JSONField(null=True)
    covered = models.BinaryField(null=True)
    flown = models.BinaryField(null=True)
    """Both are WKB, in metres from `origin`."""
    usable = models.PositiveIntegerField(default=0)
    shortfalls = models.JSONField(default=dict)
    """How many frames had each `Shortfall`."""
    unplaced_frame_ids = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Survey of flight {self.pk}"

    @property
    def covered_m(self) -> BaseGeometry:
        return shapely.from_wkb(bytes(self.covered)) if self.covered else shapely.Polygon()

    @property
    def flown_m(self) -> BaseGeometry:
        """The convex hull of the track and of what was covered."""
        return shapely.from_wkb(bytes(self.flown)) if self.flown else shapely.Polygon()


class Hotspot(models.Model):
    """One place that a crew must visit. It keeps its number, which may be on paper and in a GPS."""

    flight = models.ForeignKey(Flight, models.CASCADE, related_name="hotspots", db_index=False)
    number = models.PositiveIntegerField()
    lat = models.FloatField()
    lon = models.FloatField()
    error_m = models.FloatField()
    radius_m = models.FloatField()
    peak_c = models.FloatField(null=True)
    count = models.PositiveIntegerField()
    is_fire_like = models.BooleanField(default=False)
    is_saturated = models.BooleanField(default=False)
    is_approximate = models.BooleanField(default=False)
    frame = models.ForeignKey(Frame, models.CASCADE, related_name="+")
    """That in which it was hottest."""
    last_seen_at = models.DateTimeField()
    done_at = models.DateTimeField(null=True)
    done_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["flight", "number"], name="one_hotspot_per_number")]

    def __str__(self) -> str:
        return f"Hotspot {self.number}"

    @property
    def patch(self) -> Patch:
        return Patch(self.lat, self.lon, self.error_m, self.radius_m, self.peak_c, self.count)

    @property
    def is_done(self) -> bool:
        """Not if it has been seen hot since."""
        return self.done_at is not None and self.done_at >= self.last_seen_at
