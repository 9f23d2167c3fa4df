"""The queue is the tables of uploads and of video parts. A Celery message only says that there is work in it.

A worker holds work under a lease, which it renews as it goes. Every change of state is an UPDATE that is
conditional on that lease, so a worker that stalled past its lease cannot record a second result.
"""

import logging
import uuid
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from monitor.fleet.models import Drone
from monitor.ingest.models import Part, Status, Upload, Work
from monitor.system import sql

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=12)
WAKE_TASK = "ingest.analyse_queued"
BACKLOG = 4
"""With this many of a sender's files waiting, the analysers are busy, and will come to the next without being told."""

_WAITING = "status = 'queued' AND is_bulk = %(is_bulk)s"

Table = type[Upload] | type[Part]


class Head(NamedTuple):
    table: Table
    id: Any
    turn: int


def add(upload: Upload) -> None:
    upload.turn, is_behind = _next_turn(upload.sender, upload.is_bulk)
    upload.save(force_insert=True)
    if not is_behind:
        transaction.on_commit(wake_a_worker)


def make_live(upload: Upload) -> None:
    turn, _ = _next_turn(upload.sender, is_bulk=False)
    Upload.objects.filter(id=upload.id, status=Status.QUEUED, is_bulk=True).update(is_bulk=False, turn=turn)


def wake_a_worker() -> None:
    from monitor.celery import app

    try:
        app.send_task(WAKE_TASK, ignore_result=True)
    except Exception as error:  # noqa: BLE001 - the upload is safe, and the next sweep will find it
        logger.warning("The broker cannot be reached: %s", error)


def claim(live_only: bool = False) -> Upload | Part | None:
    """Live work first. Bulk work is taken only when none waits."""
    while head := _head(Upload, is_bulk=False) or (None if live_only else _head_of_bulk()):
        lease = uuid.uuid4()
        if sql.changed(
            f"UPDATE {head.table._meta.db_table} SET status = 'analysing', lease = %(lease)s, leased_until = %(until)s "
            "WHERE id = %(id)s AND status = 'queued'",
            id=head.id,
            lease=lease,
            until=_lease_end(),
        ):
            return _claimed(head, lease)
    return None


def renew(work: Work, **changes: Any) -> bool:
    """False if the lease was lost, in which case the result must be dropped."""
    return bool(_held(work).update(leased_until=_lease_end(), **changes))


def finish(work: Work, status: Status = Status.DONE, **changes: Any) -> bool:
    """Ends the lease. False if it was already lost."""
    if changes:
        return bool(_held(work).update(status=status, lease=None, leased_until=None, **changes))
    return sql.changed(
        f"UPDATE {work._meta.db_table} SET status = %(status)s, lease = NULL, leased_until = NULL "
        "WHERE id = %(id)s AND status = 'analysing' AND lease = %(lease)s",
        id=work.pk,
        lease=work.lease,
        status=status.value,
    )


def release(work: Work, **changes: Any) -> None:
    finish(work, Status.QUEUED, **changes)


def put_off(work: Work, **changes: Any) -> None:
    """Gives it back. Live work goes behind all that waits, which may have been waiting for it."""
    live = Upload.objects.filter(status=Status.QUEUED, is_bulk=False)
    last = None if work.is_bulk else live.aggregate(turn=Max("turn"))["turn"]
    release(work, turn=max(work.turn, last or 0) + 1, **changes)


def requeue_abandoned() -> None:
    """A dead worker is not the file's fault, so this counts as no attempt."""
    for table in (Upload, Part):
        abandoned = table.objects.filter(status=Status.ANALYSING, leased_until__lt=timezone.now())
        if abandoned.exists():
            abandoned.update(status=Status.QUEUED, lease=None, leased_until=None)


def _next_turn(sender: str, is_bulk: bool) -> tuple[int, bool]:
    """Senders take turns, so a drone with a backlog delays another by one frame at most. Also whether it has one."""
    tier: list[Table] = [Upload, Part] if is_bulk else [Upload]
    latest = f"WHERE {_WAITING} AND sender = %(sender)s ORDER BY turn DESC LIMIT {BACKLOG}"
    own = [
        turn
        for table in tier
        for (turn,) in sql.rows(f"SELECT turn FROM {table._meta.db_table} {latest}", is_bulk=is_bulk, sender=sender)
    ]
    if own:
        return max(own) + 1, len(own) >= BACKLOG
    return min((head.turn for table in tier if (head := _head(table, is_bulk))), default=0), False


def _head(table: Table, is_bulk: bool) -> Head | None:
    order = "turn, received_at" if table is Upload else "turn"
    statement = f"SELECT id, turn FROM {table._meta.db_table} WHERE {_WAITING} ORDER BY {order} LIMIT 1"
    return next((Head(table, *row) for row in sql.rows(statement, is_bulk=is_bulk)), None)


def _head_of_bulk() -> Head | None:
    heads = [_head(Part, is_bulk=True), _head(Upload, is_bulk=True)]
    return min(filter(None, heads), key=lambda head: head.turn, default=None)


def _claimed(head: Head, lease: uuid.UUID) -> Upload | Part | None:
    """As it is now: another worker may have had it since we looked."""
    for work in sql.objects(head.table, "id = %(id)s AND lease = %(lease)s", id=head.id, lease=lease):
        if isinstance(work, Upload) and work.drone_id:
            (work.drone,) = sql.objects(Drone, "id = %(id)s", id=work.drone_id)
        return work
    return None


def _held(work: Work) -> QuerySet[Any]:
    return type(work)._default_manager.filter(pk=work.pk, status=Status.ANALYSING, lease=work.lease)


def _lease_end() -> datetime:
    return timezone.now() + LEASE
