"""Flights as they are listed, and the frames of one."""

from collections.abc import Sequence
from datetime import datetime
from typing import Self

from django.db.models import Exists, OuterRef, QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Schema

from monitor.accounts.models import User, key_of
from monitor.fleet.models import Drone, Flight, Mode
from monitor.ingest.models import Frame, Realm, Upload


class Sender(Schema):
    key: str
    name: str


class FlightOut(Schema):
    id: int
    name: str
    sender: str
    mode: Mode
    realm: Realm
    started_at: datetime
    ended_at: datetime
    is_camera_time: bool = Field(description="Its start and end are what the camera's clock showed, in no known zone")
    frames: int
    alerts: int = Field(description="Frames, as are the next three")
    unsure: int
    unseen: int
    thermal: int

    @classmethod
    def of(cls, flights: Sequence[Flight]) -> list[Self]:
        names = {sender.key: sender.name for sender in senders()}
        return [
            cls(
                **{name: getattr(flight, name) for name in ("id", "name", "mode", "started_at", "ended_at")},
                **{name: getattr(flight.tally, name) for name in cls.model_fields.keys() & vars(flight.tally)},
                sender=names.get(flight.sender, flight.sender),
                is_camera_time=flight.tally.unzoned > 0,
            )
            for flight in flights
        ]


def flown() -> QuerySet[Flight]:
    """A named flight is listed once a frame of it has been analysed. The latest to arrive is first."""
    return Flight.objects.filter(tally__isnull=False).select_related("tally").order_by("-id")


def find_flight(flight_id: int) -> Flight:
    return get_object_or_404(flown(), id=flight_id)


def senders() -> list[Sender]:
    everyone: list[Drone | User] = [*Drone.objects.only("name"), *User.objects.only("username").order_by("username")]
    return [Sender(key=key_of(each), name=str(each)) for each in everyone]


def frames_of(flight: Flight, after: int = 0) -> QuerySet[Frame]:
    """In the order recorded. This walks the sender's index, so a slice costs the same however long the flight."""
    ids = max(after + 1, flight.tally.first_frame_id), flight.tally.last_frame_id
    is_of_flight = Exists(Upload.objects.filter(id=OuterRef("upload"), flight=flight))
    return Frame.objects.filter(is_of_flight, sender=flight.sender, id__range=ids).order_by("id")
