"""Keeps what each destination has been told in step with the incidents.

The event log says only which incidents to look at. A message comes from comparing an incident, as it is now, with what
that destination last heard. So a verdict, its undoing, a merge and a restart need no rules of their own, and reading an
event twice sends nothing twice.
"""

import logging
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db import DatabaseError
from django.db.models import QuerySet
from django.utils import timezone

from monitor.dispatch import wording
from monitor.dispatch.facts import Facts, facts_about
from monitor.dispatch.models import Briefing, Cursor, Delivery, Destination, subject_of
from monitor.dispatch.review import Review
from monitor.incidents.models import Incident
from monitor.ingest.models import Realm
from monitor.live import log
from monitor.live.models import Event

logger = logging.getLogger(__name__)

EVENTS_A_STEP, REVIEWS_A_STEP = 2000, 50
AFTER_A_FAILURE = timedelta(seconds=10)

_failed_at: dict[int, datetime] = {}  # not in the row, which stays overdue for the consoles to see


def follow_log() -> None:
    if Cursor.objects.filter(seq=log.head()).exists():  # the usual case takes no lock
        return
    with log.locked():
        cursor, _ = Cursor.objects.get_or_create(id=1)
        end = min(log.head(), cursor.seq + EVENTS_A_STEP)
        events = Event.objects.filter(seq__gt=cursor.seq, seq__lte=end, type__startswith="incident.")
        changed = set(events.values_list("payload__incident__id", flat=True))
        _review_soon(Destination.objects.filter(is_active=True), changed)
        cursor.seq = end
        cursor.save()


@log.locked()
def catch_up(destination: Destination) -> None:
    """For one that is new, changed or back in use: what is burning now, and what became of what it was told."""
    destination.briefings.filter(told_at__isnull=False).update(review_at=timezone.now())
    _review_soon([destination], Incident.objects.exclude(status="closed").values_list("id", flat=True))


def due_by(moment: datetime) -> QuerySet[Briefing]:
    return Briefing.objects.filter(review_at__lte=moment, destination__is_active=True)


def review_due() -> None:
    now = timezone.now()
    due = due_by(now).exclude(id__in=[each for each, at in _failed_at.items() if now - at < AFTER_A_FAILURE])
    for briefing_id in due.order_by("review_at", "id").values_list("id", flat=True)[:REVIEWS_A_STEP]:
        try:
            with log.locked():
                if briefing := due.select_related("destination").filter(id=briefing_id).first():
                    _review(briefing, facts_about(briefing.incident_id), timezone.now())
        except DatabaseError:
            raise
        except Exception:  # one incident that cannot be worded must not keep the next fire quiet
            logger.exception("Could not write a message")
            _failed_at[briefing_id] = now


def _review_soon(destinations: Iterable[Destination], incident_ids: Iterable[int]) -> None:
    real = Incident.objects.filter(id__in=incident_ids, realm=Realm.CURRENT).order_by("id").values_list("id", flat=True)
    now = timezone.now()
    Briefing.objects.bulk_create(
        [Briefing(destination=each, incident_id=number, review_at=now) for each in destinations for number in real],
        update_conflicts=True,
        update_fields=["review_at"],
        unique_fields=["destination", "incident"],
    )


def _review(briefing: Briefing, facts: Facts, now: datetime) -> None:
    review = Review(briefing, facts, now)
    if message := review.message():
        kind, text = message
        prefix = "UNCLAIMED. " if kind == Delivery.Kind.ESCALATION else ""
        briefing.destination.deliveries.create(
            kind=kind,
            subject=subject_of(facts.id),
            title=prefix + wording.headline(facts),
            body=wording.description(facts, text),
            facts=facts.as_json(),
        )
        briefing.told, briefing.told_at = facts.as_json(), now
        for heir in review.heirs():
            defaults = {"inherited": True, "review_at": now}
            briefing.destination.briefings.update_or_create(incident_id=heir, defaults=defaults)
    briefing.escalated = review.overdue and briefing.told is not None
    briefing.review_at = Review(briefing, facts, now).next_look()
    briefing.save()
