from typing import Annotated, Any, Literal, Self

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Schema
from ninja.errors import HttpError
from ninja.pagination import LimitOffsetPagination, paginate
from pydantic import Field, StringConstraints, model_validator

from monitor.accounts.auth import OPERATORS, UserRequest
from monitor.incidents import actions, rearranging, steps, triage
from monitor.incidents.filters import IncidentFilter, Moment, Words
from monitor.incidents.models import Incident, Sighting, review_list
from monitor.incidents.schemas import IncidentOut, Record, SightingOut, incidents_to_show, sightings_to_show
from monitor.ingest.models import Frame

router = Router(tags=["Incidents"])

Lat = Annotated[float, Field(ge=-90, le=90)]
Lon = Annotated[float, Field(ge=-180, le=180)]
A_WEEK_MINUTES = 7 * 24 * 60
FILMSTRIP = 12


class Page(LimitOffsetPagination):
    class Input(Schema):
        limit: int = Field(100, ge=1, le=500)
        offset: int = Field(0, ge=0, le=10**9)


class Change(Schema):
    version: int = Field(description="The incident's, as you saw it. 409 if someone has acted since")


class Judgement(Change):
    verdict: Incident.Verdict
    reason: Words = ""
    minutes: float | None = Field(None, gt=0, le=A_WEEK_MINUTES, description="Of a mute, or until a second look")

    @model_validator(mode="after")
    def _explained(self) -> Self:
        if self.verdict == Incident.Verdict.FALSE_ALARM and not self.reason.strip():
            raise ValueError("A false alarm needs a reason.")
        return self


class Pin(Change):
    lat: Lat
    lon: Lon
    error_m: float = Field(ge=1, le=10_000)


class Merger(Change):
    other_id: int = Field(lt=2**63, description="The incident that is taken in")


class Parting(Change):
    sighting_ids: set[int] = set()
    near: tuple[Lat, Lon] | None = Field(None, description="Also the sightings nearer to this place than to the pin")
    since: Moment | None = Field(None, description="Also those captured at this time or later")


class Note(Schema):
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000, pattern=r"^[^\x00]*$")]


class Mark(Schema):
    label: Literal["fire", "smoke", "heat"]
    x: float = Field(ge=0, description="The pixel where it meets the ground")
    y: float = Field(ge=0)


def _find(incident_id: int) -> Incident:
    return get_object_or_404(Incident, id=incident_id)


@router.get("/incidents", response=list[IncidentOut])
@paginate(Page)
def list_incidents(request: UserRequest, filters: Query[IncidentFilter]) -> QuerySet[Incident]:
    """Newest first."""
    return incidents_to_show(filters.filter(Incident.objects.all()))


@router.get("/incidents/{int:incident_id}", response=IncidentOut)
def get_incident(request: UserRequest, incident_id: int) -> Incident:
    return get_object_or_404(incidents_to_show(Incident.objects.all()), id=incident_id)


@router.get("/incidents/{int:incident_id}/record", response=Record)
def get_record(request: UserRequest, incident_id: int) -> dict[str, Any]:
    """Its separate hotspots, and who did what and when."""
    incident = _find(incident_id)
    latest = steps.last_standing(incident)
    return {
        "hotspots": incident.hotspots,
        "steps": incident.steps.select_related("user"),
        "can_undo": latest.text if latest and latest.undo else None,
    }


@router.get("/incidents/{int:incident_id}/sightings", response=list[SightingOut])
@paginate(Page)
def list_sightings(request: UserRequest, incident_id: int) -> QuerySet[Sighting]:
    return sightings_to_show(_find(incident_id).sightings.all())


@router.get("/incidents/{int:incident_id}/filmstrip", response=list[SightingOut])
def filmstrip(request: UserRequest, incident_id: int) -> QuerySet[Sighting]:
    """About a dozen sightings, evenly spread from its first to its last, and that of its own picture. Oldest first."""
    incident = _find(incident_id)
    ids = list(incident.sightings.order_by("captured_at", "id").values_list("id", flat=True))
    chosen = [ids[round(step * (len(ids) - 1) / (FILMSTRIP - 1))] for step in range(FILMSTRIP) if ids]
    return sightings_to_show(incident.sightings.filter(Q(id__in=chosen) | Q(frame=incident.frame_id))).reverse()


@router.post("/incidents/{int:incident_id}/claim", auth=OPERATORS, response=IncidentOut)
def claim(request: UserRequest, incident_id: int) -> Incident:
    """Silences the alarm on every console, for as long as a verdict should take. 409 if someone else was first."""
    actions.claim(incident := _find(incident_id), request.auth)
    return incident


@router.post("/incidents/{int:incident_id}/judge", auth=OPERATORS, response=IncidentOut)
def judge(request: UserRequest, incident_id: int, judgement: Judgement) -> Incident:
    actions.judge(incident := _find(incident_id), request.auth, **judgement.model_dump())
    return incident


@router.post("/incidents/{int:incident_id}/close", auth=OPERATORS, response=IncidentOut)
def close(request: UserRequest, incident_id: int, change: Change) -> Incident:
    """The fire is out. It alarms if it is seen again."""
    actions.close(incident := _find(incident_id), request.auth, change.version)
    return incident


@router.post("/incidents/{int:incident_id}/pin", auth=OPERATORS, response=IncidentOut)
def move_pin(request: UserRequest, incident_id: int, pin: Pin) -> Incident:
    actions.move_pin(incident := _find(incident_id), request.auth, **pin.model_dump())
    return incident


@router.post("/incidents/{int:incident_id}/notes", auth=OPERATORS, response=IncidentOut)
def add_note(request: UserRequest, incident_id: int, note: Note) -> Incident:
    actions.note(incident := _find(incident_id), request.auth, note.text)
    return incident


@router.post("/incidents/{int:incident_id}/merge", auth=OPERATORS, response=IncidentOut)
def merge(request: UserRequest, incident_id: int, merger: Merger) -> Incident:
    rearranging.merge(incident := _find(incident_id), _find(merger.other_id), request.auth, merger.version)
    return incident


@router.post("/incidents/{int:incident_id}/split", auth=OPERATORS, response=IncidentOut)
def split(request: UserRequest, incident_id: int, parting: Parting) -> Incident:
    """Answers with the new incident."""
    incident = _find(incident_id)
    leaving = set(parting.sighting_ids)
    if parting.near:
        leaving |= rearranging.nearer_to(incident.sightings.all(), parting.near, incident.circle)
    if parting.since:
        leaving |= set(incident.sightings.filter(captured_at__gte=parting.since).values_list("id", flat=True))
    return rearranging.split(incident, request.auth, leaving, parting.version)


@router.post("/incidents/{int:incident_id}/undo", auth=OPERATORS, response=IncidentOut)
def undo(request: UserRequest, incident_id: int, change: Change) -> Incident:
    rearranging.undo(incident := _find(incident_id), request.auth, change.version)
    return incident


@router.post("/frames/{int:frame_id}/incident", auth=OPERATORS, response=IncidentOut)
def open_by_hand(request: UserRequest, frame_id: int, mark: Mark) -> Incident:
    """For fire that the models missed."""
    frame = get_object_or_404(Frame, id=frame_id)
    if mark.x > frame.width or mark.y > frame.height:
        raise HttpError(422, f"That pixel is outside the picture, which is {frame.width} x {frame.height}.")
    return triage.open_on_frame(frame, request.auth, **mark.model_dump())


@router.get("/review", response=list[SightingOut])
@paginate(Page)
def list_review(request: UserRequest) -> QuerySet[Sighting]:
    """Sightings too weak to open an incident alone."""
    return sightings_to_show(review_list())


@router.post("/sightings/{int:sighting_id}/escalate", auth=OPERATORS, response=IncidentOut)
def escalate(request: UserRequest, sighting_id: int) -> Incident:
    """Opens an incident from a sighting on the review list."""
    return triage.escalate(get_object_or_404(Sighting, id=sighting_id), request.auth)


@router.post("/sightings/{int:sighting_id}/dismiss", auth=OPERATORS, response=SightingOut)
def dismiss(request: UserRequest, sighting_id: int) -> Sighting:
    triage.dismiss(sighting := get_object_or_404(Sighting, id=sighting_id), request.auth)
    return sighting
