"""Files each new sighting: under the incident it belongs to, under a new one, or on the review list.

All of this runs under the event log's lock, so two workers cannot each open an incident for one fire.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from django.utils import timezone

from inference.analysis import Detection
from monitor.accounts.models import User
from monitor.incidents import events, extent, news, steps
from monitor.incidents.matching import incident_of, repeats_of
from monitor.incidents.models import Incident, Sighting
from monitor.incidents.sightings import placing, sightings_in, twin_of
from monitor.incidents.zones.cover import zone_over
from monitor.ingest.models import Frame


@dataclass
class Filing:
    """What one frame brings to one incident."""

    incident: Incident
    is_new: bool
    believed: list[Sighting] = field(default_factory=list)
    """Strong or repeated: only these can alarm."""
    doubted: list[Sighting] = field(default_factory=list)


def group(frame: Frame, detections: Sequence[Detection]) -> None:
    filings: dict[int, Filing] = {}
    filed: list[Sighting] = []
    listed, unlisted = [], []
    for sighting, was_listed in _with_partner(frame, sightings_in(frame, detections)):
        sighting.save()
        incident = sighting.incident or incident_of(sighting, filed)
        repeats = repeats_of(sighting, incident)
        is_believed = sighting.is_alert or bool(repeats)
        # What would be news if it were believed must not vanish into an incident in silence.
        if not is_believed and not sighting.incident and (not incident or news.strays(sighting, incident)):
            listed.append(sighting)
            continue
        filing = Filing(incident or new_incident(sighting), is_new=not incident)
        filing = filings.setdefault(filing.incident.id, filing)
        (filing.believed if is_believed else filing.doubted).extend([sighting, *repeats])
        extent.add(filing.incident, [sighting, *repeats])
        filing.incident.save()  # the frame's next sighting is matched against it
        filed.append(sighting)
        unlisted += [*repeats, sighting] if was_listed else repeats

    for filing in filings.values():
        _announce(filing, frame)
    for sighting in listed:
        events.review_listed(sighting)
    if unlisted:
        events.review_cleared(unlisted)


def new_incident(sighting: Sighting, user: User | None = None) -> Incident:
    at, now = sighting.captured_at, timezone.now()
    return Incident.objects.create(
        realm=sighting.realm,
        frame=sighting.frame,
        first_seen_at=at,
        last_seen_at=at,
        opened_at=now,
        alarmed_at=now,
        opened_by=user,
    )


def _announce(filing: Filing, frame: Frame) -> None:
    incident, believed = filing.incident, filing.believed
    hotspots = extent.outline(incident, believed if incident.is_alert else believed + filing.doubted)
    if filing.is_new:
        zones = [zone_over(each) for each in believed]
        if all(zones):
            incident.status, incident.zone, incident.alarmed_at = Incident.Status.SILENCED, zones[0], None
        text = f"Seen by {frame.upload.sender_name}" + (f", inside {incident.zone}" if incident.zone else "")
        steps.record(incident, "opened", text, cause=frame)
    elif found := news.news_in(incident, believed, hotspots):
        steps.alarm(incident, found.reason, frame, found.place)
    else:
        incident.save()
        events.incident_changed(incident, "updated", frame)


def _with_partner(frame: Frame, sightings: Sequence[Sighting]) -> Iterator[tuple[Sighting, bool]]:
    """Each sighting, merged into its twin in the shot's other picture, and if that twin awaited review."""
    # Fresh evidence must not vanish into something that a person has already dismissed.
    untaken = list(frame.partner.sightings.filter(dismissed_by=None)) if frame.partner and sightings else []
    for sighting in sightings:
        if not (twin := twin_of(sighting, untaken)):
            yield sighting, False
            continue
        untaken.remove(twin)
        if (not sighting.is_alert, placing(sighting)) < (not twin.is_alert, placing(twin)):
            twin.place_at(sighting.location or twin.location)
        if sighting.patches and sighting.is_alert >= twin.is_alert:
            twin.patches = []  # two sensors saw the same flames, and the outline already has the first one's
        twin.merge(sighting)
        yield twin, twin.incident_id is None
