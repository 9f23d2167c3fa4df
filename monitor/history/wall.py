"""Each drone's latest frame, and whatever it has sent that nobody has looked at."""

from datetime import datetime
from typing import Any

from django.db.models import Count, Max, Min, Q
from django.utils import timezone
from ninja import Field, Schema

from monitor.accounts.models import key_of
from monitor.fleet.models import Drone
from monitor.ingest.models import Frame, Realm, Status, Upload
from monitor.ingest.schemas import FrameOut


class Tile(Schema):
    id: int
    name: str
    is_exercise: bool
    state: str = Field(description="`flying` or `landed` as it last reported, or empty")
    battery_percent: float | None
    silence_s: int = Field(description="A frame older than this says nothing about the present")
    frame: FrameOut | None
    last_frame_at: datetime | None = Field(description="When that arrived")
    waiting: int = Field(description="Its live pictures that are still in the queue")
    waiting_since: datetime | None
    failed_at: datetime | None = Field(description="Set if a picture newer than `frame` could not be analysed")


class Wall(Schema):
    now: datetime
    drones: list[Tile]


def wall() -> Wall:
    backlogs = _backlogs()  # first, so that a picture analysed meanwhile is counted twice rather than never
    drones = list(Drone.objects.filter(is_active=True))
    frames = Frame.objects.select_related("upload__drone").in_bulk([drone.last_frame_id or 0 for drone in drones])
    tiles = []
    for drone in drones:
        waiting, waiting_since, failed_at = backlogs.get(key_of(drone), (0, None, None))
        is_overtaken = failed_at and drone.last_frame_at and drone.last_frame_at > failed_at
        frame = frames.get(drone.last_frame_id)
        tiles.append(
            Tile(
                **{name: getattr(drone, name) for name in Tile.model_fields.keys() & vars(drone)},
                frame=FrameOut.of(frame) if frame else None,
                waiting=waiting,
                waiting_since=waiting_since,
                failed_at=None if is_overtaken else failed_at,
            )
        )
    return Wall(now=timezone.now(), drones=tiles)


def _backlogs() -> dict[str, list[Any]]:
    """By sender: how many wait, since when, and when the last one that failed arrived."""
    unanalysed = Upload.objects.filter(status__in=[Status.QUEUED, Status.ANALYSING, Status.FAILED], is_bulk__in=[False])
    failed = Q(status=Status.FAILED)
    by_sender = unanalysed.exclude(realm=Realm.ARCHIVE).values_list("sender")
    rows = by_sender.annotate(
        waiting=Count("id", filter=~failed),
        since=Min("received_at", filter=~failed),
        at=Max("received_at", filter=failed),
    )
    return {sender: backlog for sender, *backlog in rows}
