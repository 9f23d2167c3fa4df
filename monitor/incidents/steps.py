"""An incident's record: each step says who and when, and most can be undone.

Call these under the event log's lock.
"""

from typing import Any

from django.utils import timezone

from monitor.accounts.models import User
from monitor.incidents import events
from monitor.incidents.models import Circle, Incident, Step
from monitor.ingest.models import Frame

NOTED, UNDONE = "noted", "undone"
HANDLING = (
    *("status", "due_at", "known", "first_claimed_at", "claimed_at", "claimed_by_id"),
    *("verdict", "verdict_reason", "judged_at", "judged_by_id", "closed_at", "closed_by_id", "merged_into_id"),
)


class ConflictError(Exception):
    pass


def record(
    incident: Incident,
    kind: str,
    text: str,
    user: User | None = None,
    undo: dict[str, Any] | None = None,
    cause: Frame | None = None,
) -> None:
    """Saves the incident, and tells every console."""
    incident.version += kind != NOTED
    incident.save()
    incident.steps.create(kind=kind, user=user, text=text, undo=undo)
    events.incident_changed(incident, kind, cause)


def alarm(incident: Incident, reason: Incident.Alarm, cause: Frame | None = None, at: Circle | None = None) -> None:
    """A confirmed wildfire stays confirmed, unless it was out. Any other verdict has to be given again."""
    if incident.verdict != Incident.Verdict.WILDFIRE or incident.status == Incident.Status.CLOSED:
        incident.verdict = incident.verdict_reason = ""
        incident.judged_at = incident.judged_by = None
    if incident.status != Incident.Status.NEW:  # more news must not put off an escalation
        incident.alarmed_at = timezone.now()
    incident.status, incident.alarm_reason = Incident.Status.NEW, reason
    incident.due_at = incident.closed_at = incident.closed_by = incident.claimed_at = incident.claimed_by = None
    if cause:
        incident.frame, incident.alarm_place = cause, at and at._asdict()
    record(incident, "alarmed", f"Alarm: {reason.label.lower()}", cause=cause)


def fields_of(incident: Incident, names: tuple[str, ...] = HANDLING) -> dict[str, Any]:
    return {name: getattr(incident, name) for name in names}


def restore(incident: Incident, fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        setattr(incident, name, Incident._meta.get_field(name).to_python(value))  # type: ignore[union-attr]


def reload(incident: Incident, version: int | None = None) -> None:
    """`version` is the one that the operator was looking at."""
    incident.refresh_from_db()
    if incident.merged_into_id or version not in (None, incident.version):
        raise overtaken(incident)


def overtaken(incident: Incident) -> ConflictError:
    if not (latest := incident.steps.exclude(kind=NOTED).last()):
        return ConflictError(f"{incident} is {incident.status}.")
    who = f"{latest.user} was first" if latest.user else "It has changed"
    return ConflictError(f"{who}. {incident}: {latest.text}.")


def last_standing(incident: Incident) -> Step | None:
    """What an undo would take back, if it can be taken back."""
    return incident.steps.filter(is_undone=False).exclude(kind__in=[NOTED, UNDONE]).last()
