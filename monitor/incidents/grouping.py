"""Files each new sighting: under the incident it belongs to, under a new one, or on the review list.

All of this runs under the event log's lock, so two workers cannot each open an incident for one fire.
"""

from collections.abc import Iterator, Sequence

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
    filed: dict[Sighting, Incident] = {}
    listed, unlisted = [], []
    opened: set[int] = set()
    for sighting, was_listed in _with_partner(frame, sightings_in(frame, detections)):
        sighting.save()
        incident = sighting.incident or incident_of(sighting, in_same_frame=list(filed))
        repeats = repeats_of(sighting)
        if not incident and (sighting.is_alert or repeats):
            incident = _open(sighting)
            opened.add(incident.id)
        if incident:
            incident.refresh_from_db()
            filed[sighting] = _add(incident, [sighting, *repeats])
            unlisted += [*repeats, sighting] if was_listed else repeats
        else:
            listed.append(sighting)

    for incident in {incident.id: incident for incident in filed.values()}.values():
        _announce(incident, frame, is_new=incident.id in opened)
    for sighting in listed:
        events.review_listed(sighting)
    if unlisted:
        events.review_cleared(unlisted)


def open_by_hand(sighting: Sighting, user: User) -> Incident:
    incident = _add(_open(sighting, user), [sighting])
    events.incident_changed(incident, "opened", sighting.frame)
    events.review_cleared([sighting])
    return incident


def _announce(incident: Incident, frame: Frame, is_new: bool) -> None:
    alarms_again = incident.status == Incident.Status.ACKNOWLEDGED and incident.moved
    if alarms_again:
        incident.status = Incident.Status.NEW
        incident.save(update_fields=["status"])
    events.incident_changed(incident, "opened" if is_new else "moved" if alarms_again else "updated", frame)


def _with_partner(frame: Frame, sightings: Sequence[Sighting]) -> Iterator[tuple[Sighting, bool]]:
    """Each sighting, merged into its twin in the shot's other picture, and if that twin awaited review."""
    untaken = []
    if frame.partner and sightings:
        # Fresh evidence must not vanish into something that a person has already put aside.
        untaken = list(
            frame.partner.sightings.filter(dismissed_by=None).exclude(incident__status=Incident.Status.CLOSED)
        )
    for sighting in sightings:
        if not (twin := twin_of(sighting, untaken)):
            yield sighting, False
            continue
        untaken.remove(twin)
        if (not sighting.is_alert, placing(sighting)) < (not twin.is_alert, placing(twin)):
            twin.place_at(sighting.location or twin.location)
        twin.merge(sighting)
        yield twin, twin.incident_id is None


def _open(sighting: Sighting, user: User | None = None) -> Incident:
    at = sighting.captured_at
    return Incident.objects.create(
        realm=sighting.realm, frame=sighting.frame, first_seen_at=at, last_seen_at=at, opened_by=user
    )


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
    if placed.filter(is_alert=True).exclude(method=Method.DRONE).exists():
        placed = placed.filter(is_alert=True)  # a doubtful speck nearer the camera must not drag the pin
    surest = placed.order_by(F("error_m").asc(nulls_last=True), "id")[:MOST_FUSED]
    sightings = sorted({*surest, *placed.order_by("-id")[:MOST_FUSED]}, key=lambda each: (placing(each), each.id))
    if not sightings:
        return
    incident.place_at(sightings[0].location)
    estimate = fuse([(each.location, each.flight_key) for each in sightings if each.location])
    if estimate and not estimate.drone_only and len(sightings) > 1:
        incident.lat, incident.lon, incident.error_m = estimate.lat, estimate.lon, estimate.error_m
        if incident.method == Method.BEARING:
            incident.method = TRIANGULATED
