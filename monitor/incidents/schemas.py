from datetime import datetime
from uuid import UUID

from django.db.models import QuerySet
from ninja import Field, Schema

from monitor.incidents.models import Incident, Observation, Sighting
from monitor.ingest.models import Realm

SENDER = ("frame__upload__drone", "frame__upload__user")


class ObservationOut(Schema):
    id: int
    realm: Realm = Field(description="`archive` sounds no alarm, and `exercise` is not a real fire")
    labels: list[str]
    score: float
    peak_c: float | None
    method: str | None = Field(
        description="How it was placed: `laser`, `terrain`, `flat` or `triangulated` are on the ground; "
        "`bearing` has no lat and lon; `drone` is the drone's own position; null is no position at all"
    )
    lat: float | None
    lon: float | None
    error_m: float | None = Field(description="The radius that holds the fire nine times in ten")
    bearing_deg: float | None = Field(None, validation_alias="location.bearing_deg")
    origin_lat: float | None = Field(None, validation_alias="location.origin_lat")
    origin_lon: float | None = Field(None, validation_alias="location.origin_lon")
    frame_id: int
    clip_s: float | None = Field(validation_alias="frame.clip_s", description="That frame's moment in its video")
    upload_id: UUID = Field(validation_alias="frame.upload_id")
    sender: str = Field(validation_alias="frame.upload.sender_name")

    @staticmethod
    def resolve_method(observation: Observation) -> str | None:
        return observation.method or None


class IncidentOut(ObservationOut):
    status: Incident.Status
    moved: bool = Field(description="Its position has changed since it was acknowledged, which makes it `new` again")
    sighting_count: int
    first_seen_at: datetime
    last_seen_at: datetime
    opened_at: datetime
    acknowledged_at: datetime | None
    acknowledged_by: str | None = Field(None, validation_alias="acknowledged_by.username")
    closed_at: datetime | None
    closed_by: str | None = Field(None, validation_alias="closed_by.username")


class SightingOut(ObservationOut):
    incident_id: int | None
    captured_at: datetime
    is_alert: bool
    models_used: list[str]


def incidents_to_show(incidents: QuerySet[Incident]) -> QuerySet[Incident]:
    return incidents.select_related(*SENDER, "acknowledged_by", "closed_by").order_by("-id")


def sightings_to_show(sightings: QuerySet[Sighting]) -> QuerySet[Sighting]:
    return sightings.select_related(*SENDER).order_by("-captured_at", "-id")
