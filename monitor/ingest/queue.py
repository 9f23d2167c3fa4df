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
BACKLOG = 4
"""With this many of a sender's files waiting, the analysers are busy, and will come to the next without being told."""


def add(upload: Upload) -> None:
    own = _latest_turns(upload.sender, upload.is_bulk)
    upload.turn = _turn_after(own, upload.is_bulk)
    upload.save(force_insert=True)
    if len(own) < BACKLOG:
        transaction.on_commit(wake_a_worker)


def make_live(upload: Upload) -> None:
    turn = _turn_after(_latest_turns(upload.sender, is_bulk=False), is_bulk=False)
    _waiting(Upload, is_bulk=True).filter(id=upload.id).update(is_bulk=False, turn=turn)


def wake_a_worker() -> None:
    from monitor.celery import app

    try:
        app.send_task(WAKE_TASK, ignore_result=True)
    except Exception as error:  # noqa: BLE001 - the upload is safe, and the next sweep will find it
        logger.warning("The broker cannot be reached: %s", error)


def claim(live_only: bool = False) -> Upload | Part | None:
    """Live work first. Bulk work is taken only when none waits."""
    while work := _next_upload(False) or (None if live_only else _next_in_bulk()):
        work.status, work.lease = Status.ANALYSING, uuid.uuid4()
        row = _row(work).filter(status=Status.QUEUED)
        if row.update(status=work.status, lease=work.lease, leased_until=_lease_end()):
            # As it is now: another worker may have had it since we looked.
            return _held(work).select_related("drone" if isinstance(work, Upload) else "upload").first()
    return None


def renew(work: Work, **changes: Any) -> bool:
    """False if the lease was lost, in which case the result must be dropped."""
    return bool(_held(work).update(leased_until=_lease_end(), **changes))


def finish(work: Work, status: Status = Status.DONE, **changes: Any) -> bool:
    """Ends the lease. False if it was already lost."""
    return bool(_held(work).update(status=status, lease=None, leased_until=None, **changes))


def release(work: Work, **changes: Any) -> None:
    finish(work, Status.QUEUED, **changes)


def put_off(work: Work, **changes: Any) -> None:
    """Gives it back. Live work goes behind all that waits, which may have been waiting for it."""
    last = None if work.is_bulk else _waiting(Upload, is_bulk=False).aggregate(turn=Max("turn"))["turn"]
    release(work, turn=max(work.turn, last or 0) + 1, **changes)


def requeue_abandoned() -> None:
    """A dead worker is not the file's fault, so this counts as no attempt."""
    for table in (Upload, Part):
        abandoned = table.objects.filter(status=Status.ANALYSING, leased_until__lt=timezone.now())
        if abandoned.exists():
            abandoned.update(status=Status.QUEUED, lease=None, leased_until=None)


def _latest_turns(sender: str, is_bulk: bool) -> list[int]:
    """Of the sender's waiting work: enough of them to show a backlog."""
    own = (work.filter(sender=sender).order_by("-turn") for work in _tier(is_bulk))
    return [turn for work in own for turn in work.values_list("turn", flat=True)[:BACKLOG]]


def _turn_after(own: list[int], is_bulk: bool) -> int:
    """Senders take turns, so a drone with a backlog delays another by one frame at most."""
    if own:
        return max(own) + 1
    return min({work.aggregate(turn=Min("turn"))["turn"] for work in _tier(is_bulk)} - {None}, default=0)


def _tier(is_bulk: bool) -> list[QuerySet[Any]]:
    return [_waiting(table, is_bulk) for table in ((Upload, Part) if is_bulk else (Upload,))]


def _waiting(table: type[Work], is_bulk: bool) -> QuerySet[Any]:
    # `in`, because SQLite uses no index for a bare boolean.
    return table._default_manager.filter(status=Status.QUEUED, is_bulk__in=[is_bulk])


def _next_upload(is_bulk: bool) -> Upload | None:
    return _waiting(Upload, is_bulk).order_by("turn", "received_at").only("turn").first()


def _next_in_bulk() -> Upload | Part | None:
    heads: list[Upload | Part | None] = [_waiting(Part, True).order_by("turn").only("turn").first(), _next_upload(True)]
    return min(filter(None, heads), key=lambda work: work.turn, default=None)


def _row(work: Work) -> QuerySet[Any]:
    return type(work)._default_manager.filter(pk=work.pk)


def _held(work: Work) -> QuerySet[Any]:
    return _row(work).filter(status=Status.ANALYSING, lease=work.lease)


def _lease_end() -> datetime:
    return timezone.now() + LEASE
