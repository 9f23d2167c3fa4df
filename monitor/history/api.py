from datetime import datetime
from itertools import pairwise
from typing import Any

from django.http import HttpResponse
from ninja import Field, Query, Router, Schema
from pydantic import field_validator

from monitor.accounts.auth import UserRequest
from monitor.fleet.models import Mode
from monitor.history import coverage, replay
from monitor.history.figures import Figures, figures
from monitor.history.flights import FlightOut, find_flight, flown
from monitor.history.mop_up.api import router as mop_up
from monitor.history.wall import Wall, wall
from monitor.incidents.api import Page
from monitor.incidents.filters import Moment, Words
from monitor.ingest.models import Realm

router = Router(tags=["History"])
router.add_router("", mop_up)


class FlightQuery(Page.Input):
    sender: Words | None = Field(None, description="Such as `drone:3` or `user:1`")
    mode: Mode | None = None


class Flights(Schema):
    items: list[FlightOut]
    count: int


class Periods(Schema):
    edge: list[Moment] = Field(min_length=2, max_length=100, description="Each period runs from one to the next")
    realm: Realm = Realm.CURRENT

    @field_validator("edge")
    @classmethod
    def _in_order(cls, edges: list[datetime]) -> list[datetime]:
        if any(first >= second for first, second in pairwise(edges)):
            raise ValueError("Each must be later than the one before.")
        return edges


@router.get("/coverage")
def recent_coverage(request: UserRequest) -> HttpResponse:
    """GeoJSON of the last hour: `kind` is `track`, with a `drone_id`, or `covered`, the ground in usable frames."""
    return HttpResponse(coverage.recent.geojson(), "application/geo+json")


@router.get("/wall")
def latest_frames(request: UserRequest) -> Wall:
    return wall()


@router.get("/flights")
def list_flights(request: UserRequest, query: Query[FlightQuery]) -> Flights:
    """The latest to arrive first."""
    flights = flown().filter(**query.model_dump(include={"sender", "mode"}, exclude_none=True))
    return Flights(items=FlightOut.of(list(flights[query.offset : query.offset + query.limit])), count=flights.count())


@router.get("/flights/{int:flight_id}")
def get_flight(request: UserRequest, flight_id: int) -> FlightOut:
    return FlightOut.of([find_flight(flight_id)])[0]


@router.get("/flights/{int:flight_id}/frames")
def flight_frames(request: UserRequest, flight_id: int, after: int = Query(0, ge=0, lt=2**62)) -> Any:  # type: ignore[type-arg]
    """Up to 1,000 `frames` in the order recorded, and the `incidents` seen in them. Pass `next` as `after` for more."""
    return replay.page_of(find_flight(flight_id), after)


@router.get("/figures")
def get_figures(request: UserRequest, periods: Query[Periods]) -> Figures:
    """Incidents, the share that were false, and the time to claim them."""
    return figures(periods.edge, periods.realm)
