"""Tells of each fault once, and once more when it ends."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from monitor.dispatch import wording
from monitor.dispatch.formats.text import one_line
from monitor.dispatch.models import Delivery, Destination, Outage
from monitor.live import log

BEGUN_AFTER = timedelta(seconds=5)  # so that a quick restart wakes no one
ENDED_AFTER = timedelta(seconds=45)
"""Longer than a scheduler that has just started keeps quiet about workers, which must not read as their recovery."""


def follow(faults: Mapping[str, str]) -> None:
    """`faults` are the sentences of those that hold now, by their keys."""
    now = timezone.now()
    outages = list(Outage.objects.all())
    if faults.keys() == {outage.key for outage in outages} and all(o.announced and not o.gone_at for o in outages):
        return  # the usual case takes no lock
    with log.locked():
        for key, text in faults.items():
            _holds(Outage.objects.get_or_create(key=key, defaults={"began_at": now})[0], one_line(text), now)
        for outage in Outage.objects.exclude(key__in=faults):
            _is_gone(outage, now)


def _holds(outage: Outage, text: str, now: datetime) -> None:
    outage.gone_at = None
    if not outage.announced:
        outage.text, outage.announced = text, now - outage.began_at >= BEGUN_AFTER
        if outage.announced:
            body = f"{text}\nSince {wording.moment(outage.began_at)}. Fires may go unseen."
            _tell(Destination.objects.filter(is_active=True, wants_faults=True), outage, Delivery.Kind.FAULT, body)
    outage.save()


def _is_gone(outage: Outage, now: datetime) -> None:
    outage.gone_at = outage.gone_at or now
    if now - outage.gone_at < (ENDED_AFTER if outage.announced else BEGUN_AFTER):
        outage.save()
        return
    body = f"This no longer holds: {outage.text}\nIt ended at {wording.moment(outage.gone_at)}."
    _tell(Destination.objects.filter(deliveries__subject=_subject(outage)), outage, Delivery.Kind.RECOVERY, body)
    outage.delete()


def _tell(destinations: QuerySet[Destination], outage: Outage, kind: Delivery.Kind, body: str) -> None:
    title = "Emberwatch FAULT" if kind == Delivery.Kind.FAULT else "Emberwatch fault ended"
    for destination in destinations:
        destination.deliveries.create(kind=kind, subject=_subject(outage), title=title, body=body)


def _subject(outage: Outage) -> str:
    return f"fault {outage.id}"
