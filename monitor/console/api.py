from datetime import datetime
from typing import Any

from django.utils import timezone
from ninja import Field, Router, Schema

from monitor.accounts.auth import UserRequest
from monitor.fleet.models import Drone
from monitor.incidents.models import open_incidents, review_list
from monitor.incidents.schemas import IncidentOut, SightingOut, incidents_to_show, sightings_to_show
from monitor.ingest import failures, health
from monitor.ingest.schemas import UploadOut
from monitor.live import log
from monitor.streams.models import wanted_streams

router = Router(tags=["Console"])


class Snapshot(Schema):
    seq: int = Field(description="Pass this to `/ws/live?after=` to hear of every later change")
    incidents: list[IncidentOut]
    review: list[SightingOut]
    failures: list[UploadOut]


class DroneOut(Schema):
    id: int
    name: str
    last_frame_at: datetime | None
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


@router.get("/snapshot", response=Snapshot)
def snapshot(request: UserRequest) -> dict[str, Any]:
    """Everything that is open."""
    # The number is read first, so a change made meanwhile is heard twice rather than never.
    return {
        "seq": log.head(),
        "incidents": incidents_to_show(open_incidents()),
        "review": sightings_to_show(review_list()),
        "failures": [UploadOut.of(upload) for upload in failures.listed().select_related("drone", "user")],
    }


@router.get("/status", response=SystemStatus)
def status(request: UserRequest) -> dict[str, Any]:
    """What is not logged because only the latest matters: workers, the queue, and where each drone is."""
    return {
        "now": timezone.now(),
        "seq": log.head(),
        "queue": health.queue_state(),
        "drones": Drone.objects.filter(is_active=True),
        "streams": wanted_streams(),
    }
