import time
from datetime import datetime
from typing import Any

import ninja
from django.db.models import Case, OuterRef, Q, Subquery, When
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Field, Router, Schema

from monitor.accounts.auth import OPERATORS, UserRequest
from monitor.console.faults import current_faults
from monitor.fleet.models import Drone, State
from monitor.incidents.models import Incident, open_incidents, review_list
from monitor.incidents.schemas import IncidentOut, SightingOut, incidents_to_show, sightings_to_show
from monitor.incidents.zones.api import ZoneOut, unexpired_zones
from monitor.ingest import failures, health
from monitor.ingest.models import Frame, Realm
from monitor.ingest.schemas import UploadOut
from monitor.live import log
from monitor.streams.models import wanted_streams
from monitor.system.memo import Memo

router = Router(tags=["Console"])

MOST_LISTED = 200
SHARED_FOR_S = 0.5

_statuses = Memo(2)


class Snapshot(Schema):
    seq: int = Field(description="Pass this to `/ws/live?after=` to hear of every later change")
    incidents: list[IncidentOut]
    review: list[SightingOut]
    failures: list[UploadOut]
    zones: list[ZoneOut]
    unlisted: int = Field(description="How many more there are than these lists hold")


class DroneOut(Schema):
    id: int
    name: str
    heard_at: datetime | None
    last_frame_id: int | None
    last_frame_at: datetime | None
    footprint: list[tuple[float, float]] | None = Field(description="Of its last frame, as lon, lat")
    could_not_see: str
    lat: float | None
    lon: float | None
    is_exercise: bool
    state: str = Field(description="`flying` or `landed` as it last reported, or empty")
    heading: float | None
    battery_percent: float | None
    telemetry_at: datetime | None


class StreamOut(Schema):
    drone_id: int
    state: str = Field(description="`connecting`, `live`, `frozen` or `down`")
    reason: str


class SystemStatus(Schema):
    now: datetime
    seq: int
    queue: health.QueueState
    drones: list[DroneOut]
    streams: list[StreamOut]
    faults: list[health.Fault]


@router.get("/snapshot", response=Snapshot)
def snapshot(request: UserRequest) -> dict[str, Any]:
    """What is open: the first 200 of each kind, alarming incidents first."""
    seq = log.head()  # read first, so that a change made meanwhile is heard twice rather than never
    is_alarming = Q(status=Incident.Status.NEW) & ~Q(realm=Realm.ARCHIVE)
    pressing = open_incidents().order_by(Case(When(is_alarming, then=0), default=1), "-id").values("id")[:MOST_LISTED]
    failed = failures.listed().select_related("drone", "user").order_by("-received_at")
    return {
        "seq": seq,
        "incidents": incidents_to_show(Incident.objects.filter(id__in=pressing)),
        "review": sightings_to_show(review_list())[:MOST_LISTED],
        "failures": [UploadOut.of(upload) for upload in failed[:MOST_LISTED]],
        "zones": unexpired_zones(),
        "unlisted": sum(max(rows.count() - MOST_LISTED, 0) for rows in (open_incidents(), review_list(), failed)),
    }


@router.get("/status", response=SystemStatus)
def status(request: UserRequest, shared: bool = False) -> HttpResponse | SystemStatus:
    """What is not logged because only the latest matters: workers, the queue, and where each drone is.

    Those who poll should ask for it `shared`: it may then be half a second old, but never older than the last event.
    """
    seq = log.head()
    if not shared:
        return _status(seq)
    key = seq, time.monotonic() // SHARED_FOR_S
    return HttpResponse(_statuses.get(key, lambda: _status(seq).model_dump_json().encode()), "application/json")


def _status(seq: int) -> SystemStatus:
    footprint = Frame.objects.filter(id=OuterRef("last_frame_id")).values("footprint")
    drones = list(Drone.objects.filter(is_active=True).annotate(footprint=Subquery(footprint)))
    queue, streams = health.queue_state(), list(wanted_streams())
    faults = current_faults(queue, drones, streams)
    return SystemStatus.model_validate(
        {"now": timezone.now(), "seq": seq, "queue": queue, "drones": drones, "streams": streams, "faults": faults}
    )


@router.post("/drones/{int:drone_id}/landed", auth=OPERATORS, response={204: None})
def mark_landed(request: UserRequest, drone_id: int) -> ninja.Status[None]:
    """For a drone that did not say so itself. It ends the alarm about its silence."""
    drone = get_object_or_404(Drone, id=drone_id)
    with log.locked():
        Drone.objects.filter(id=drone.id).update(state=State.LANDED)
        log.append("drone.landed", drone_id=drone.id, by=request.auth.username)
    return ninja.Status(204, None)
