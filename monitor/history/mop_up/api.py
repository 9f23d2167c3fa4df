from typing import Annotated

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Query, Router, Status

from monitor.accounts.auth import OPERATORS, UserRequest
from monitor.dispatch import formats
from monitor.history.flights import find_flight
from monitor.history.models import Hotspot
from monitor.history.mop_up.export import layer_of
from monitor.history.mop_up.merging import advance, is_complete
from monitor.history.mop_up.report import Report, report_of

router = Router(tags=["History"])

DONE = "/flights/{int:flight_id}/hotspots/{int:number}/done"


@router.get("/flights/{int:flight_id}/mop-up")
def mop_up(request: UserRequest, flight_id: int) -> Report:
    flight = find_flight(flight_id)
    return report_of(flight, advance(flight))


@router.get("/flights/{int:flight_id}/mop-up/export")
def export_mop_up(
    request: UserRequest, flight_id: int, file_format: Annotated[formats.Format, Query(alias="format")]
) -> HttpResponse:
    """Always of every frame: it waits for those that are not yet merged."""
    while not is_complete(survey := advance(flight := find_flight(flight_id)), flight):
        pass
    return formats.download(layer_of(report_of(flight, survey)), file_format, f"mop-up-flight-{flight.id}")


@router.post(DONE, auth=OPERATORS, response={204: None})
def mark_done(request: UserRequest, flight_id: int, number: int) -> Status[None]:
    """If it is done already, it keeps the name of whoever was first."""
    hotspot = get_object_or_404(Hotspot, flight=flight_id, number=number)
    if not hotspot.is_done:
        done_at = max(timezone.now(), hotspot.last_seen_at)  # a camera's clock may run a little ahead
        Hotspot.objects.filter(id=hotspot.id, done_at=hotspot.done_at).update(done_at=done_at, done_by=request.auth)
    return Status(204, None)


@router.delete(DONE, auth=OPERATORS, response={204: None})
def reopen(request: UserRequest, flight_id: int, number: int) -> Status[None]:
    hotspot = get_object_or_404(Hotspot, flight=flight_id, number=number)
    Hotspot.objects.filter(id=hotspot.id).update(done_at=None, done_by=None)
    return Status(204, None)
