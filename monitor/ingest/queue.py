"""The queue is the table of uploads. A Celery message only says that there is work in it.

A worker holds an upload under a lease, which it renews while it works. Every change of state is an UPDATE that is
conditional on that lease, so a worker that stalled past its lease cannot record a second result.
"""

import logging
import uuid
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Max, Min, QuerySet
from django.utils import timezone

from monitor.accounts.models import User
from monitor.ingest.models import Status, Upload
from monitor.ingest.schemas import UploadOut
from monitor.live import log

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=12)
MOST_CRASHES = 3
WAKE_TASK = "ingest.analyse_queued"


def waiting() -> QuerySet[Upload]:
    return Upload.objects.filter(status=Status.QUEUED)


def failures() -> QuerySet[Upload]:
    return Upload.objects.filter(status=Status.FAILED, dismissed_by=None)


def add(upload: Upload) -> None:
    """Senders take turns, so a drone with a backlog delays another by one frame at most."""
    own_last = waiting().filter(sender=upload.sender).aggregate(turn=Max("turn"))["turn"]
    upload.turn = (waiting().aggregate(turn=Min("turn"))["turn"] or 0) if own_last is None else own_last + 1
    upload.save(force_insert=True)
    transaction.on_commit(wake_a_worker)


def wake_a_worker() -> None:
    from monitor.celery import app

    try:
        app.send_task(WAKE_TASK, ignore_result=True)
    except Exception as error:  # noqa: BLE001 - the upload is safe, and the sweeper will ask again
        logger.warning("The broker cannot be reached: %s", error)


def claim() -> Upload | None:
    for upload_id in iter(waiting().order_by("turn", "received_at").values_list("id", flat=True).first, None):
        lease = uuid.uuid4()
        if waiting().filter(id=upload_id).update(status=Status.ANALYSING, lease=lease, leased_until=_lease_end()):
            return Upload.objects.select_related("drone", "user").filter(id=upload_id, lease=lease).first()
    return None


def renew(upload: Upload) -> None:
    _held(upload).update(leased_until=_lease_end())


def finish(upload: Upload) -> bool:
    """False if the lease was lost, in which case the result must be dropped."""
    return _end_lease(_held(upload), Status.DONE)


def release(upload: Upload) -> None:
    """Gives the upload back, through no fault of its own."""
    _end_lease(_held(upload), Status.QUEUED)


def count_crash(upload: Upload, cause: str) -> None:
    if upload.crashes + 1 < MOST_CRASHES:
        _end_lease(_held(upload), Status.QUEUED, crashes=upload.crashes + 1, turn=upload.turn + 1)
    else:
        fail(upload, f"Analysing this file {cause}, {MOST_CRASHES} times.")


def fail(upload: Upload, error: str) -> None:
    with log.locked():
        if _end_lease(_held(upload), Status.FAILED, error=error):
            upload.refresh_from_db()
            log.append("upload.failed", upload_id=str(upload.id), upload=UploadOut.of(upload).model_dump())


def retry(upload: Upload) -> bool:
    with log.locked():
        failed = Upload.objects.filter(id=upload.id, status=Status.FAILED)
        if retried := bool(failed.update(status=Status.QUEUED, error="", crashes=0, dismissed_by=None)):
            log.append("upload.retried", upload_id=str(upload.id))
            transaction.on_commit(wake_a_worker)
    return retried


def dismiss(upload: Upload, user: User) -> bool:
    with log.locked():
        if dismissed := bool(failures().filter(id=upload.id).update(dismissed_by=user)):
            log.append("upload.dismissed", upload_id=str(upload.id))
    return dismissed


def requeue_abandoned() -> None:
    """A dead worker is not the file's fault, so this counts as no attempt."""
    abandoned = Upload.objects.filter(status=Status.ANALYSING, leased_until__lt=timezone.now())
    if abandoned.exists():
        _end_lease(abandoned, Status.QUEUED)


def _held(upload: Upload) -> QuerySet[Upload]:
    return Upload.objects.filter(id=upload.id, status=Status.ANALYSING, lease=upload.lease)


def _end_lease(uploads: QuerySet[Upload], status: Status, **changes: Any) -> bool:
    return bool(uploads.update(status=status, lease=None, leased_until=None, **changes))


def _lease_end() -> datetime:
    return timezone.now() + LEASE
