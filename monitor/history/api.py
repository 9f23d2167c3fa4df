from django.http import HttpResponse
from ninja import Router

from monitor.accounts.auth import UserRequest
from monitor.history import coverage

router = Router(tags=["History"])


@router.get("/coverage")
def recent_coverage(request: UserRequest) -> HttpResponse:
    """GeoJSON of the last hour: `kind` is `track`, with a `drone_id`, or `covered`, the ground in usable frames."""
    return HttpResponse(coverage.recent.geojson(), "application/geo+json")
