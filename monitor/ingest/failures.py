"""Files that could not be analysed. Nobody has looked at that ground, so each stays listed until someone acts."""

import logging

from django.db import transaction
from django.db.models import QuerySet

from monitor.accounts.models import User
from monitor.ingest import queue
from monitor.ingest.models import Part, Status, Upload
from monitor.ingest.schemas import UploadOut
from monitor.live import log

logger = logging.getLogger(__name__)

MOST_CRASHES = 3


def listed() -> QuerySet[Upload]:
    return Upload.objects.filter(status=Status.FAILED, dismissed_by=None)


def count_crash(work: Upload | Part, cause: str) -> str | None:
    """Gives the work back, or else the error with which it must fail."""
    if work.crashes + 1 >= MOST_CRASHES:
        return f"Analysing this file {cause}, {MOST_CRASHES} times."
    queue.put_off(work, crashes=work.crashes + 1)
    return None


def fail(upload: Upload, error: str) -> None:
    with log.locked():
        if queue.finish(upload, Status.FAILED, error=error):
            logger.warning("Failed: %s", error)
            upload.refresh_from_db()
            log.append("upload.failed", upload_id=str(upload.id), upload=UploadOut.of(upload).model_dump())


def retry(upload: Upload) -> bool:
    with log.locked():
        failed = Upload.objects.filter(id=upload.id, status=Status.FAILED)
        if retried := bool(failed.update(status=Status.QUEUED, error="", crashes=0, dismissed_by=None)):
            log.append("upload.retried", upload_id=str(upload.id))
            transaction.on_commit(queue.wake_a_worker)
    return retried


def dismiss(upload: Upload, user: User) -> bool:
    with log.locked():
        if dismissed := bool(listed().filter(id=upload.id).update(dismissed_by=user)):
            log.append("upload.dismissed", upload_id=str(upload.id))
    return dismissed
