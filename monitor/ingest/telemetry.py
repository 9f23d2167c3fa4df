"""Position and state between frames, and the pose of a frame that came without one."""

from datetime import datetime, timedelta
from typing import Annotated

import ninja
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from ninja import Body, Field, Router
from ninja.errors import HttpError
from pydantic import AwareDatetime, BeforeValidator

from inference.media.metadata import Overrides
from inference.media.telemetry.between import pose_between
from monitor.accounts.auth import DRONES, DroneRequest
from monitor.fleet.models import Drone, Fix, State
from monitor.ingest.recording import CLOCK_DRIFT

router = Router(tags=["Telemetry"])

WIDEST_GAP = timedelta(seconds=3)  # between two fixes, for a pose between them
ANGLES_LAST = timedelta(seconds=0.5)  # a gimbal turns too fast for older ones to be believed
POSITION_LASTS = timedelta(seconds=5)
POSE = set(Overrides.model_fields) - {"captured_at"}


class Report(Overrides):
    captured_at: AwareDatetime | None = Field(None, description="ISO 8601 with an offset; by default, now")
    heading: float | None = Field(None, ge=-360, le=360, description="Of the aircraft; `yaw` is the camera's")
    battery_percent: float | None = Field(None, ge=0, le=100)
    state: State | None = None


Reports = Annotated[list[Report], Field(max_length=1000), BeforeValidator(lambda v: v if isinstance(v, list) else [v])]


@router.post("/telemetry", auth=DRONES, response={202: None})
def telemetry(request: DroneRequest, reports: Body[Reports]) -> ninja.Status[None]:
    """One report or a list of them. It is safe to send one again."""
    now = timezone.now()
    timed = sorted(((report.captured_at or now, report) for report in reports), key=lambda pair: pair[0])
    if timed and timed[-1][0] > now + CLOCK_DRIFT:
        raise HttpError(422, f"captured_at: {timed[-1][0].isoformat()} is ahead of the server's clock.")
    with transaction.atomic():
        fixes = [
            Fix(drone=request.auth, at=at, pose=report.model_dump(include=POSE, exclude_none=True))
            for at, report in timed
            if report.fix
        ]
        Fix.objects.bulk_create(fixes, ignore_conflicts=True)
        Drone.objects.filter(id=request.auth.id).update(heard_at=now)
        if timed:
            _update_drone(request.auth, timed)
    return ninja.Status(202, None)


def pose_at(drone_id: int, at: datetime) -> Overrides | None:
    """A stale pose is not used: first its angles lapse, then its position."""
    near = Fix.objects.filter(drone_id=drone_id, at__range=(at - POSITION_LASTS, at + POSITION_LASTS))
    before, after = near.filter(at__lte=at).order_by("-at").first(), near.filter(at__gt=at).order_by("at").first()
    if before and after and after.at - before.at <= WIDEST_GAP:
        return pose_between(
            Overrides(**before.pose), Overrides(**after.pose), (at - before.at) / (after.at - before.at)
        )
    if not (nearest := min(filter(None, (before, after)), key=lambda fix: abs(fix.at - at), default=None)):
        return None
    lapsed = {} if abs(nearest.at - at) <= ANGLES_LAST else dict.fromkeys(["yaw", "pitch", "roll"])
    return Overrides(**nearest.pose | lapsed)


def _update_drone(drone: Drone, timed: list[tuple[datetime, Report]]) -> None:
    """Reports that a bad link delivers late never overwrite newer ones."""
    row, latest_at = Drone.objects.filter(id=drone.id), timed[-1][0]
    vitals = {
        name: value
        for _, report in timed
        for name, value in report.model_dump(include={"state", "heading", "battery_percent"}, exclude_none=True).items()
    }
    if "state" not in vitals and (height_m := timed[-1][1].height_m) is not None:
        vitals["state"] = State.at_height(height_m)
    row.filter(Q(telemetry_at=None) | Q(telemetry_at__lte=latest_at)).update(telemetry_at=latest_at, **vitals)
    for at, report in [pair for pair in timed if pair[1].fix][-1:]:
        row.filter(Q(position_at=None) | Q(position_at__lte=at)).update(lat=report.lat, lon=report.lon, position_at=at)
