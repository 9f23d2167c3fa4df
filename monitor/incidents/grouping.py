"""Files each new sighting: under the incident it belongs to, under a new one, or on the review list.

All of this runs under the event log's lock, so two workers cannot each open an incident for one fire.
"""

from collections.abc import Sequence

from django.db.models import F

from inference.analysis import Detection
from inference.geo import Method, fuse
from monitor.accounts.models import User
from monitor.incidents import events
from monitor.incidents.matching import incident_of, repeats_of
from monitor.incidents.models import TRIANGULATED, Incident, Sighting
from monitor.incidents.sightings import placing, sightings_in, twin_of
from monitor.ingest.models import Frame

MOST_FUSED = 40  # of each of: the best placed, and the newest


def group(frame: Frame, detections: Sequence[Detection]) -> None:
    in_partner = list(frame.partner.sightings.filter(dismissed_by=None)) if frame.partner and detections else []
    changed: dict[int, Incident] = {}
    opened, listed, unlisted = set(), [], []
    for sighting in sightings_in(frame, detections):
        if twin := twin_of(sighting, in_partner):
            in_partner.remove(twin)
            sighting = _joined(twin, sighting)
        sighting.save()
        incident = sighting.incident or incident_of(sighting)
        repeats = repeats_of(sighting)
        if not incident and (sighting.is_alert or repeats):
            incident = _open(sighting)
            opened.add(incident.id)
        if incident:
            unlisted += [*repeats, twin] if twin and not twin.incident_id else repeats
            incident.refresh_from_db()
            changed[incident.id] = _add(incident, [sighting, *repeats])
        else:
            listed.append(sighting)
    for incident in changed.values():
        events.incident_changed(incident, "opened" if incident.id in opened else "updated", frame)
    for sighting in listed:
        events.review_listed(sighting)
    if unlisted:
        events.review_cleared(unlisted)


def open_by_hand(sighting: Sighting, user: User) -> Incident:
    incident = _add(_open(sighting, user), [sighting])
    events.incident_changed(incident, "opened", sighting.frame)
    events.review_cleared([sighting])
    return incident


def _joined(twin: Sighting, newcomer: Sighting) -> Sighting:
    if (not newcomer.is_alert, placing(newcomer)) < (not twin.is_alert, placing(twin)):
        twin.place_at(newcomer.location or twin.location)
    twin.merge(newcomer)
    return twin


def _open(sighting: Sighting, user: User | None = None) -> Incident:
    at = sighting.captured_at
    return Incident.objects.create(frame=sighting.frame, first_seen_at=at, last_seen_at=at, opened_by=user)


def _add(incident: Incident, sightings: Sequence[Sighting]) -> Incident:
    for sighting in sightings:
        if sighting.score >= incident.score:
            incident.frame = sighting.frame
        incident.include(sighting)
        incident.sighting_count += sighting.incident_id is None
        incident.first_seen_at = min(incident.first_seen_at, sighting.captured_at)
        incident.last_seen_at = max(incident.last_seen_at, sighting.captured_at)
        sighting.incident = incident
        sighting.save(update_fields=["incident"])
    _place(incident)
    incident.save()
    return incident


def _place(incident: Incident) -> None:
    placed = incident.sightings.exclude(method="")
    surest = placed.order_by(F("error_m").asc(nulls_last=True))[:MOST_FUSED]
    sightings = sorted({*surest, *placed.order_by("-id")[:MOST_FUSED]}, key=lambda each: (placing(each), -each.id))
    if not sightings:
        return
    incident.place_at(sightings[0].location)
    estimate = fuse([(each.location, each.flight_key) for each in sightings if each.location])
    if estimate and not estimate.drone_only and len(sightings) > 1:
        incident.lat, incident.lon, incident.error_m = estimate.lat, estimate.lon, estimate.error_m
        if incident.method == Method.BEARING:
            incident.method = TRIANGULATED
