"""One incident on paper."""

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import cache_control, never_cache

from monitor.dispatch import wording
from monitor.dispatch.evidence import boxed_picture
from monitor.dispatch.facts import facts_about
from monitor.dispatch.models import Delivery, subject_of
from monitor.incidents.models import Incident
from monitor.ingest.models import Frame

METHODS = {
    "laser": "Laser range",
    "terrain": "Line of sight on the elevation model",
    "flat": "Line of sight, taking the ground as level",
    "triangulated": "Crossed bearings",
    "hand": "Placed by hand",
}


@login_required
@never_cache
def report(request: HttpRequest, incident_id: int) -> HttpResponse:
    incident = get_object_or_404(Incident, id=incident_id)
    facts = facts_about(incident_id)
    drawn = ("place", "error_m", "viewpoint", "bearing_deg", "reach_m", "outline", "spot")
    context = {
        "incident": incident,
        "facts": facts,
        "headline": wording.headline(facts),
        "standing": wording.standing(facts),
        "position": wording.position(facts),
        "method": METHODS.get(facts.method),
        "drawn": {"hotspots": incident.hotspots, **{name: getattr(facts, name) for name in drawn}},
        "frames": _telling_frames(incident),
        "steps": incident.steps.select_related("user"),
        "deliveries": Delivery.objects.filter(subject=subject_of(incident_id))
        .select_related("destination")
        .order_by("id"),
    }
    return render(request, "dispatch/report.html", context)


@login_required
@cache_control(private=True, max_age=60)
def picture(request: HttpRequest, frame_id: int) -> HttpResponse:
    if not (jpeg := boxed_picture(frame_id)):
        raise Http404
    return HttpResponse(jpeg, "image/jpeg")


def _telling_frames(incident: Incident) -> list[Frame]:
    """Its main evidence, and the first and the latest."""
    seen = incident.sightings.order_by("captured_at", "id").values_list("frame", flat=True)
    frames = Frame.objects.filter(id__in=[incident.frame_id, *seen[:1], *seen.reverse()[:1]])
    return list(frames.select_related("upload__drone", "upload__user").order_by("captured_at", "id"))
