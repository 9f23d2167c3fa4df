"""A flight's frames, a page at a time and only as much of each as a timeline and a track need."""

from typing import Any

from monitor.fleet.models import Flight
from monitor.history.flights import frames_of
from monitor.incidents.models import Incident, Sighting

PAGE = 1000
OF_A_FRAME = ("id", "captured_at", "shutter_at", "lat", "lon", "modality", "verdict", "could_not_see")
OF_AN_INCIDENT = ("id", "status", "verdict", "labels", "method", "lat", "lon", "error_m")


def page_of(flight: Flight, after: int) -> dict[str, Any]:
    frames: list[dict[str, Any]] = list(frames_of(flight, after).values(*OF_A_FRAME)[:PAGE])
    last_id = frames[-1]["id"] if frames else after
    sightings = Sighting.objects.filter(frame__in=frames_of(flight, after).filter(id__lte=last_id).values("id"))
    seen_in = {}
    for incident_id, frame_id in sightings.exclude(incident=None).order_by("-frame").values_list("incident", "frame"):
        seen_in[incident_id] = frame_id
    for frame in frames:
        shutter_at, captured_at = frame.pop("shutter_at"), frame.pop("captured_at")
        frame["at_ms"] = round((shutter_at or captured_at).timestamp() * 1000)
    incidents = Incident.objects.filter(id__in=seen_in).order_by("id").values(*OF_AN_INCIDENT)
    return {
        "frames": frames,
        "incidents": [{**incident, "frame_id": seen_in[incident["id"]]} for incident in incidents],
        "next": last_id if len(frames) == PAGE else None,
    }
