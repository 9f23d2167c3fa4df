"""What operators do. When two act at once, one wins and the other is told."""

from django.utils import timezone

from monitor.accounts.models import User
from monitor.incidents import events, grouping
from monitor.incidents.models import Incident, Sighting
from monitor.live import log


class ConflictError(Exception):
    pass


@log.locked()
def acknowledge(incident: Incident, user: User) -> None:
    incident.refresh_from_db()
    if incident.status != Incident.Status.NEW:
        raise ConflictError(f"{incident.acknowledged_by} has already acknowledged this incident.")
    incident.status, incident.acknowledged_by = Incident.Status.ACKNOWLEDGED, user
    incident.acknowledged_at = timezone.now()
    incident.acknowledged_place = [incident.lat, incident.lon] if incident.on_the_ground else None
    incident.save()
    events.incident_changed(incident, "acknowledged")


@log.locked()
def close(incident: Incident, user: User) -> None:
    """Fire seen at the same place afterwards opens a new incident."""
    incident.refresh_from_db()
    if incident.status == Incident.Status.NEW:
        raise ConflictError("Acknowledge this incident before closing it.")
    if incident.status == Incident.Status.CLOSED:
        raise ConflictError(f"{incident.closed_by} has already closed this incident.")
    incident.status, incident.closed_by, incident.closed_at = Incident.Status.CLOSED, user, timezone.now()
    incident.save()
    events.incident_changed(incident, "closed")


@log.locked()
def escalate(sighting: Sighting, user: User) -> Incident:
    _must_be_listed(sighting)
    return grouping.open_by_hand(sighting, user)


@log.locked()
def dismiss(sighting: Sighting, user: User) -> None:
    _must_be_listed(sighting)
    sighting.dismissed_by = user
    sighting.save()
    events.review_cleared([sighting])


def _must_be_listed(sighting: Sighting) -> None:
    sighting.refresh_from_db()
    if sighting.incident_id:
        raise ConflictError(f"This sighting is now part of incident {sighting.incident_id}.")
    if sighting.dismissed_by:
        raise ConflictError(f"{sighting.dismissed_by} has already dismissed this sighting.")
