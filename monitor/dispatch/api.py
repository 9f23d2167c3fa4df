from typing import Literal

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Query, Router
from ninja.errors import HttpError

from monitor.accounts.auth import UserRequest
from monitor.dispatch import cap, cot, wording
from monitor.dispatch.facts import facts_about
from monitor.dispatch.formats import Format, Layer, attachment, download
from monitor.dispatch.layers import features_of, hotspots_of
from monitor.incidents.filters import IncidentFilter
from monitor.incidents.models import Incident

router = Router(tags=["Exports"])

MOST_EXPORTED = 20_000


@router.get("/incidents/export")
def export_incidents(request: UserRequest, format: Format, filters: Query[IncidentFilter]) -> HttpResponse:
    """Every incident that the list's filters pass, newest first. A KMZ has the pictures of the first 50."""
    incidents = filters.filter(Incident.objects.order_by("-id"))
    if (count := incidents.count()) > MOST_EXPORTED:
        raise HttpError(
            422, f"{count} incidents are over the limit of {MOST_EXPORTED}. Narrow it with since and until."
        )
    layer = Layer("Emberwatch incidents", features_of(incidents))
    return download(layer, format, f"incidents-{timezone.now():%Y%m%d-%H%M}Z")


@router.get("/incidents/{int:incident_id}/export")
def export_incident(
    request: UserRequest, incident_id: int, format: Literal["cap", "cot", "geojson", "kml", "kmz", "gpx", "csv"]
) -> HttpResponse:
    """CAP 1.2, Cursor-on-Target, or a list format, which then also holds its separate hotspots."""
    incident, stem = get_object_or_404(Incident, id=incident_id), f"incident-{incident_id}"
    if format == "cap":
        return attachment(cap.alert(incident_id), "application/cap+xml", f"{stem}.cap.xml")
    facts = facts_about(incident_id)
    if format == "cot":
        if not (event := cot.marker(facts, wording.description(facts))):
            raise HttpError(409, f"{incident} has no position, which Cursor-on-Target needs. Place its pin first.")
        return attachment(event, "application/xml", f"{stem}.cot")
    features = features_of(Incident.objects.filter(id=incident_id))
    hotspots = hotspots_of(incident, facts) if len(incident.hotspots) > 1 else ()
    return download(Layer(wording.name(facts), [*features, *hotspots]), Format(format), stem)
