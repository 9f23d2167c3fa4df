"""One job, from the queue to its end."""

import logging
import shutil
import threading
import time

from django.db import transaction

from inference.lab.child import perform_apart
from inference.lab.errors import LabError, UnknownClassesError
from inference.lab.orders import Step
from monitor.lab.models import Job, lab_path
from monitor.lab.trainer.tasks import output_of, task_of
from monitor.system.storage import StorageUnavailableError, storage

logger = logging.getLogger(__name__)

Status = Job.Status
WRITE_EVERY_S = 1
CHECK_DEADLINE_S = 900
TELLING_SHARE = 0.05  # of a job, after which its own pace says more than the estimate


class InterruptedJobError(Exception):
    """By a cancellation, or because the trainer is stopping."""


class Watch:
    """Writes a job's progress to its row, and so learns of its cancellation."""

    def __init__(self, job: Job, stopping: threading.Event) -> None:
        self._job, self._stopping = job, stopping
        self._started_at = self._written_at = time.monotonic()
        self._first: tuple[float, float] | None = None

    def __call__(self, step: Step | None) -> None:
        job, now = self._job, time.monotonic()
        if job.kind == Job.Kind.ADMIT and now - self._started_at > CHECK_DEADLINE_S:
            raise LabError(f"The model did not finish its check in {CHECK_DEADLINE_S // 60} minutes.")
        if step:
            self._take_in(step, now)
        is_due = now - self._written_at > WRITE_EVERY_S or (step and step.losses)
        if self._stopping.is_set() or (is_due and not self.write()):
            raise InterruptedJobError

    def write(self) -> bool:
        job, now = self._job, time.monotonic()
        passed_s, self._written_at = now - self._written_at, now
        job.spent_s += passed_s
        job.remaining_s = job.remaining_s and max(job.remaining_s - passed_s, 1)
        names = "stage", "share", "curves", "spent_s", "remaining_s"
        return job.move(Status.RUNNING, **{name: getattr(job, name) for name in names})

    def _take_in(self, step: Step, now: float) -> None:
        job = self._job
        job.stage, job.share = step.stage, step.share
        if step.epoch and step.losses:
            job.curves = [*job.curves[: step.epoch - 1], dict(step.losses)]
        if step.share:
            self._first = self._first or (now, step.share)
            if (gained := step.share - self._first[1]) > TELLING_SHARE:
                job.remaining_s = (now - self._first[0]) * (1 - step.share) / gained


def run(job: Job, stopping: threading.Event) -> None:
    if not job.move(Status.QUEUED, status=Status.RUNNING, stage="Starting", error=""):
        return
    job.stage = "Starting"
    try:
        _perform(job, Watch(job, stopping))
    except InterruptedJobError:
        job.move(Status.RUNNING, status=Status.QUEUED)
    except StorageUnavailableError:
        job.move(Status.RUNNING, status=Status.QUEUED, stage="Waiting for storage")
        raise
    except UnknownClassesError as question:
        job.move(Status.RUNNING, status=Status.ASKING, meanings=question.meanings)
    except (LabError, OSError) as error:
        job.move(Status.RUNNING, status=Status.FAILED, error=str(error).replace("\0", ""))
    except Exception as error:
        logger.exception("%s failed", job)
        cause = f"The server could not finish it ({type(error).__name__}). Its log has the details."
        job.move(Status.RUNNING, status=Status.FAILED, error=cause)
    now = Job.objects.filter(id=job.id).first()
    if not now or now.is_over:
        shutil.rmtree(job.folder, ignore_errors=True)
        job.drop_upload()


def _perform(job: Job, watch: Watch) -> None:
    order, store, stored_as = task_of(job)
    (scratch := lab_path("scratch")).mkdir(parents=True, exist_ok=True)
    answer = perform_apart(order, scratch, watch)
    is_kept = not stored_as or job.kind == Job.Kind.COLLECT  # which adds to a dataset that is there already
    try:
        if stored_as:
            storage.take_in(output_of(job), stored_as)
        with transaction.atomic():
            if watch.write() and job.move(Status.RUNNING, status=Status.DONE, share=1):
                store(answer)
                is_kept = True
    finally:
        if not is_kept:
            storage.delete_all(stored_as)
