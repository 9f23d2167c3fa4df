"""What operators do with one incident, and what the clock does if they do not.

When two act at once, one wins and the other is told.
"""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from monitor.accounts.models import User
from monitor.incidents import news, steps
from monitor.incidents.models import BY_HAND, Incident
from monitor.incidents.steps import ConflictError
from monitor.live import log

Status, Verdict = Incident.Status, Incident.Verdict
USUAL_MINUTES = {Verdict.KNOWN_BURN: 240, Verdict.FALSE_ALARM: 30, Verdict.SECOND_LOOK: 15}
PIN = ("method", "lat", "lon", "error_m", "known")


@log.locked()
def claim(incident: Incident, user: User) -> None:
    steps.reload(incident)
    if incident.status not in (Status.NEW, Status.SILENCED):
        raise steps.overtaken(incident)
    before, now = steps.fields_of(incident), timezone.now()
    incident.status, incident.claimed_by, incident.claimed_at = Status.CLAIMED, user, now
    incident.first_claimed_at = incident.first_claimed_at or now
    if incident.verdict == Verdict.WILDFIRE:  # news of a confirmed fire needs no second verdict
        incident.status = Status.JUDGED
    else:
        incident.due_at = now + timedelta(minutes=settings.CLAIM_MINUTES)
    news.take_in(incident)
    steps.record(incident, "claimed", "Claimed", user, {"fields": before})


@log.locked()
def judge(
    incident: Incident,
    user: User,
    verdict: Incident.Verdict,
    reason: str = "",
    minutes: float | None = None,
    version: int | None = None,
) -> None:
    """`minutes` is how long a mute lasts, or how soon a second look is due."""
    _reload_claimed(incident, version)
    before, now, verdict = steps.fields_of(incident), timezone.now(), Verdict(verdict)
    incident.status, incident.judged_by, incident.judged_at = Status.JUDGED, user, now
    incident.verdict, incident.verdict_reason, incident.due_at = verdict, reason, None
    text = f"{verdict.label}: {reason}" if reason else verdict.label
    if verdict in USUAL_MINUTES:
        minutes = minutes or USUAL_MINUTES[verdict]
        incident.due_at = now + timedelta(minutes=minutes)
        span = f"{minutes:g} min" if minutes < 120 else f"{minutes / 60:.3g} h"
        text += f" (muted for {span})" if incident.is_muted else f" (due in {span})"
    news.take_in(incident)
    steps.record(incident, "judged", text, user, {"fields": before})


@log.locked()
def close(incident: Incident, user: User, version: int | None = None) -> None:
    _reload_claimed(incident, version)
    before = steps.fields_of(incident)
    _close(incident, user)
    text = "Closed" if incident.verdict == Verdict.FALSE_ALARM else "Out"
    steps.record(incident, "closed", text, user, {"fields": before})


@log.locked()
def move_pin(
    incident: Incident, user: User, lat: float, lon: float, error_m: float, version: int | None = None
) -> None:
    """Later sightings no longer move it."""
    _reload_claimed(incident, version)
    before = steps.fields_of(incident, PIN)
    incident.method, incident.lat, incident.lon, incident.error_m = BY_HAND, lat, lon, error_m
    news.take_in(incident)
    steps.record(incident, "pinned", f"Pin moved to {lat:.5f}, {lon:.5f} ± {error_m:.0f} m", user, {"fields": before})


@log.locked()
def note(incident: Incident, user: User, text: str) -> None:
    incident.refresh_from_db()
    steps.record(incident, steps.NOTED, text, user)


def lapse() -> None:
    """Ends the claims and mutes whose time is up, and calls for the second looks that are due."""
    due = Incident.objects.filter(due_at__lte=timezone.now())
    if not due.exists():
        return
    with log.locked():
        for incident in due:
            if incident.is_muted:
                _close(incident, None)
                steps.record(incident, "closed", "The mute ran out")
            elif incident.status == Status.CLAIMED:
                steps.alarm(incident, Incident.Alarm.UNJUDGED)
            else:
                steps.alarm(incident, Incident.Alarm.SECOND_LOOK)


def _reload_claimed(incident: Incident, version: int | None) -> None:
    steps.reload(incident, version)
    if incident.status == Status.CLOSED:
        raise steps.overtaken(incident)
    if incident.status not in (Status.CLAIMED, Status.JUDGED):
        raise ConflictError(f"Claim incident {incident.id} first.")


def _close(incident: Incident, user: User | None) -> None:
    incident.status, incident.closed_by, incident.closed_at, incident.due_at = Status.CLOSED, user, timezone.now(), None
