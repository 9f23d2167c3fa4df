"""The queue is the tables of uploads and of video parts. A Celery message only says that there is work in it.

A worker holds work under a lease, which it renews as it goes. Every change of state is an UPDATE that is
conditional on that lease, so a worker that stalled past its lease cannot record a second result.
"""

import logging
import uuid
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Max, Min, QuerySet
from django.utils import timezone

from monitor.ingest.models import Part, Status, Upload, Work

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=12)
WAKE_TASK = "ingest.analyse_queued"


def add(upload: Upload) -> None:
    """Senders take turns, so a drone with a backlog delays another by one frame at most."""
    tier = [_waiting(Upload, upload.is_bulk), *([_waiting(Part, True)] if upload.is_bulk else [])]
    own = [
        turn for work in tier if (turn := work.filter(sender=upload.sender).aggregate(t=Max("turn"))["t"]) is not None
    ]
    firsts = (turn for work in tier if (turn := work.aggregate(t=Min("turn"))["t"]) is not None)
    upload.turn = max(own) + 1 if own else min(firsts, default=0)
    upload.save(force_insert=True)
    transaction.on_commit(wake_a_worker)


def wake_a_worker() -> None:
    from monitor.celery import app

    try:
        app.send_task(WAKE_TASK, ignore_result=True)
    except Exception as error:  # noqa: BLE001 - the upload is safe, and the sweeper will ask again
        logger.warning("The broker cannot be reached: %s", error)


def claim(live_only: bool = False) -> Upload | Part | None:
    """Live work first. Bulk work is taken only when none waits."""
    while work := _next_upload(False) or (None if live_only else _next_in_bulk()):
        work.status, work.lease = Status.ANALYSING, uuid.uuid4()
        row = type(work).objects.filter(pk=work.pk, status=Status.QUEUED)
        if row.update(status=work.status, lease=work.lease, leased_until=_lease_end()):
            return _held(work).first()  # as it is now: another worker may have had it since we looked
    return None


def renew(work: Work, **changes: Any) -> bool:
    """False if the lease was lost, in which case the result must be dropped."""
    return bool(_held(work).update(leased_until=_lease_end(), **changes))


def finish(work: Work, status: Status = Status.DONE, **changes: Any) -> bool:
    """Ends the lease. False if it was already lost."""
    return bool(_held(work).update(status=status, lease=None, leased_until=None, **changes))


def release(work: Work, **changes: Any) -> None:
    finish(work, Status.QUEUED, **changes)


def requeue_abandoned() -> None:
    """A dead worker is not the file's fault, so this counts as no attempt."""
    for table in (Upload, Part):
        abandoned = table.objects.filter(status=Status.ANALYSING, leased_until__lt=timezone.now())
        if abandoned.exists():
            abandoned.update(status=Status.QUEUED, lease=None, leased_until=None)


def _waiting(table: Any, is_bulk: bool) -> QuerySet[Any]:
    # `in`, because SQLite uses no index for a bare boolean.
    waiting: QuerySet[Any] = table.objects.filter(status=Status.QUEUED, is_bulk__in=[is_bulk])
    return waiting


def _next_upload(is_bulk: bool) -> Upload | None:
    return _waiting(Upload, is_bulk).order_by("turn", "received_at").only("turn").first()


def _next_in_bulk() -> Upload | Part | None:
    heads: list[Upload | Part | None] = [_waiting(Part, True).order_by("turn").only("turn").first(), _next_upload(True)]
    return min(filter(None, heads), key=lambda work: work.turn, default=None)


def _held(work: Any) -> QuerySet[Any]:
    held: QuerySet[Any] = type(work).objects.filter(pk=work.pk, status=Status.ANALYSING, lease=work.lease)
    return held


def _lease_end() -> datetime:
    return timezone.now() + LEASE
