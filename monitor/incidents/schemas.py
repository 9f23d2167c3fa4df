from datetime import datetime
from typing import Annotated, Any, Self
from uuid import UUID

from django.db.models import Prefetch, QuerySet
from ninja import Field, Schema
from pydantic import AliasPath, BaseModel, BeforeValidator, ConfigDict

from inference.geo.spots import Patch
from monitor.incidents.models import Incident, Severity, Sighting
from monitor.ingest.models import Frame, Realm

NONE_IF_EMPTY = BeforeValidator(lambda text: text or None)
ALARM_TEXTS = dict(Incident.Alarm.choices)


# Not a Ninja schema, which reads every field through Python: a snapshot has 13,000, and each event is made of one.
class ObservationOut(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int
    realm: Realm = Field(description="`archive` sounds no alarm, and `exercise` is not a real fire")
    labels: list[str]
    score: float
    peak_c: float | None
    method: Annotated[str | None, NONE_IF_EMPTY] = Field(
        description="How it was placed: `laser`, `terrain`, `flat`, `triangulated` or `hand` are on the ground; "
        "`bearing` has no lat and lon; `drone` is the drone's own position; null is no position at all"
    )
    lat: float | None
    lon: float | None
    error_m: float | None = Field(description="The radius that holds the fire nine times in ten")
    bearing_deg: float | None = Field(None, validation_alias=AliasPath("location", "bearing_deg"))
    origin_lat: float | None = Field(None, validation_alias=AliasPath("location", "origin_lat"))
    origin_lon: float | None = Field(None, validation_alias=AliasPath("location", "origin_lon"))
    frame_id: int
    clip_s: float | None = Field(
        validation_alias=AliasPath("frame", "clip_s"), description="That frame's moment in its video"
    )
    upload_id: UUID = Field(validation_alias=AliasPath("frame", "upload_id"))
    sender: str = Field(validation_alias=AliasPath("frame", "upload", "sender_name"))

    @classmethod
    def from_orm(cls, obj: Any) -> Self:
        return cls.model_validate(obj)


class IncidentOut(ObservationOut):
    status: Incident.Status = Field(description="`new` is alarming; `silenced` is inside a zone")
    version: int = Field(description="Send it with a change, to be told if someone else was first")
    severity: Severity
    sighting_count: int
    first_seen_at: datetime
    last_seen_at: datetime
    outline: dict[str, Any] | None = Field(description="A GeoJSON MultiPolygon around located flame and heat")
    area_m2: float | None
    hotspot_count: Annotated[int, BeforeValidator(len)] = Field(validation_alias="hotspots")
    opened_at: datetime
    zone: str | None = Field(None, validation_alias=AliasPath("zone", "name"))
    alarm_reason: Incident.Alarm
    alarm_text: Annotated[str, BeforeValidator(ALARM_TEXTS.get)] = Field(validation_alias="alarm_reason")
    alarm_place: dict[str, float] | None = Field(description="Of what set off a later alarm: `lat`, `lon`, `error_m`")
    alarmed_at: datetime | None
    claimed_at: datetime | None
    claimed_by: str | None = Field(None, validation_alias=AliasPath("claimed_by", "username"))
    verdict: Annotated[Incident.Verdict | None, NONE_IF_EMPTY]
    verdict_reason: str
    judged_at: datetime | None
    judged_by: str | None = Field(None, validation_alias=AliasPath("judged_by", "username"))
    due_at: datetime | None = Field(description="When its claim lapses, its second look is due or its mute ends")
    closed_at: datetime | None
    closed_by: str | None = Field(None, validation_alias=AliasPath("closed_by", "username"))
    merged_into_id: int | None


class StepOut(Schema):
    id: int
    kind: str
    user: str | None = Field(None, validation_alias=AliasPath("user", "username"))
    at: datetime
    text: str
    is_undone: bool


class Record(Schema):
    hotspots: list[Patch]
    steps: list[StepOut]
    can_undo: str | None = Field(description="The text of the step that an undo would take back")


class SightingOut(ObservationOut):
    incident_id: int | None
    captured_at: datetime
    is_alert: bool
    marked_xy: tuple[float, float] | None = Field(description="The pixel that a person pointed at")
    models_used: list[str]


def incidents_to_show(incidents: QuerySet[Incident]) -> QuerySet[Incident]:
    return incidents.prefetch_related(_frames(), "claimed_by", "judged_by", "closed_by", "zone").order_by("-id")


def sightings_to_show(sightings: QuerySet[Sighting]) -> QuerySet[Sighting]:
    return sightings.prefetch_related(_frames()).order_by("-captured_at", "-id")


def _frames() -> "Prefetch[str]":
    """Read after paging, since a join would read a frame for every row that is sorted or skipped."""
    needed = ("clip_s", "upload__drone__name", "upload__user__username")
    return Prefetch("frame", Frame.objects.select_related("upload__drone", "upload__user").only(*needed))
