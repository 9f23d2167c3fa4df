"""Sends what is waiting, at least once.

Each destination has one courier at a time, in a thread of its own, so one that hangs holds up nobody else. The
scheduler renews the leases of its couriers for as long as they run, so another takes over only from one that has died.
A message waits for earlier ones on its own subject only: one that a receiver keeps refusing cannot hold back the next
fire.
"""

import logging
from collections.abc import Iterator
from datetime import timedelta
from threading import Thread
from uuid import UUID, uuid4

from django.db import connection
from django.db.models import F
from django.utils import timezone

from monitor.dispatch import transports
from monitor.dispatch.models import Delivery, Destination, waiting
from monitor.dispatch.transports.errors import DeliveryError

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
SOONEST_RETRY, LATEST_RETRY = timedelta(seconds=2), timedelta(minutes=1)

_running: set[UUID] = set()


def start_due() -> None:
    """Never waits for a destination."""
    now = timezone.now()
    if leases := list(_running):
        Destination.objects.filter(lease__in=leases, leased_until__lt=now + LEASE * 0.8).update(
            leased_until=now + LEASE
        )
    for lease in claim_due():
        _running.add(lease)
        Thread(target=_run, args=[lease], daemon=True).start()


def claim_due() -> Iterator[UUID]:
    now = timezone.now()
    free = Destination.objects.filter(leased_until__lte=now)
    for destination in free.filter(id__in=waiting().filter(due_at__lte=now).values("destination")):
        if free.filter(id=destination.id).update(lease=(lease := uuid4()), leased_until=now + LEASE):
            yield lease


def deliver(lease: UUID) -> None:
    """One round of a claimed destination's queue, read anew for each message since an admin may change it."""
    queue = waiting().filter(destination__lease=lease).select_related("destination").order_by("id")
    stuck: list[str] = []
    while delivery := queue.exclude(subject__in=stuck).first():
        if not _attempt(delivery):
            behind = queue.filter(subject=delivery.subject, id__gt=delivery.id)
            behind.update(due_at=delivery.due_at, error="Waiting for an earlier message.")
            stuck.append(delivery.subject)
    Destination.objects.filter(lease=lease).update(lease=None, leased_until=timezone.now())


def send_test(destination: Destination) -> Delivery:
    """Tried once, now, whatever else is waiting."""
    delivery = destination.deliveries.create(
        kind=Delivery.Kind.TEST,
        subject="test",
        title="TEST from Emberwatch",
        body="This is only a test of the notifications. It says nothing about any fire.",
        state=Delivery.State.DROPPED,
    )
    _attempt(delivery)
    delivery.refresh_from_db()
    return delivery


def _run(lease: UUID) -> None:
    try:
        deliver(lease)
    except Exception:
        logger.exception("A courier failed; another starts when its lease runs out")
    finally:
        _running.discard(lease)
        connection.close()


def _attempt(delivery: Delivery) -> bool:
    row = Delivery.objects.filter(id=delivery.id)
    try:
        transports.send(delivery)
    except DeliveryError as error:
        if str(error) != delivery.error:
            logger.warning("Message %d did not reach %r: %s", delivery.id, delivery.destination.name, error)
        now = timezone.now()
        delivery.due_at = now + min(max((now - delivery.created_at) / 10, SOONEST_RETRY), LATEST_RETRY)
        row.update(attempts=F("attempts") + 1, error=str(error), due_at=delivery.due_at)
        return False
    row.update(attempts=F("attempts") + 1, error="", state=Delivery.State.SENT, sent_at=timezone.now())
    return True
