"""Three lanes, so that hours of training hold up neither a model's check nor the shadow."""

import logging
import shutil
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from django.db import DatabaseError, close_old_connections, connection

from monitor.lab import presence, serving, shadows
from monitor.lab.models import Job, lab_path
from monitor.lab.trainer.running import run
from monitor.lab.trainer.shadowing import follow

logger = logging.getLogger(__name__)

STEP_S, PAUSE_AFTER_FAILURE_S, RENEW_EVERY_S = 1, 5, 4
GRACE_S = 2


class Trainer:
    """It waits to be the only one, and then takes whatever is marked as running to have been cut off."""

    def __init__(self) -> None:
        self.stopping = threading.Event()
        self._lanes: dict[str, threading.Thread] = {}
        self._id, self._renew_at = uuid.uuid4(), 0.0

    def work(self) -> None:
        """Returns if another trainer has taken over, as after this one was cut off from the database."""
        try:
            while not self.stopping.is_set():
                self._attempt(self._step)
                self.stopping.wait(STEP_S)
        finally:
            self.stopping.set()
            for lane in self._lanes.values():
                lane.join(GRACE_S)
            with suppress(DatabaseError):
                presence.give_up(self._id)

    def _step(self) -> None:
        if not self._is_in_charge():
            return
        serving.settle()
        for job in Job.objects.filter(status__in=Job.ACTIVE).order_by("id"):
            if self._is_free(lane := "training" if job.is_training else "files"):
                job.move(Job.Status.RUNNING, status=Job.Status.QUEUED)
                self._start(lane, partial(run, job, self.stopping))
        if self._is_free("shadow") and (shadow := shadows.running()):
            self._start("shadow", partial(follow, shadow, self.stopping))

    def _is_in_charge(self) -> bool:
        if time.monotonic() < self._renew_at:
            return True
        if not presence.hold(self._id):
            if self._renew_at:
                self.stopping.set()
            return False
        if not self._renew_at:
            shutil.rmtree(lab_path("scratch"), ignore_errors=True)
        self._renew_at = time.monotonic() + RENEW_EVERY_S
        _clear_up_after_discarded_jobs()
        return True

    def _is_free(self, lane: str) -> bool:
        return lane not in self._lanes or not self._lanes[lane].is_alive()

    def _start(self, lane: str, duty: Callable[[], None]) -> None:
        def in_thread() -> None:
            self._attempt(duty)
            connection.close()

        self._lanes[lane] = threading.Thread(target=in_thread, daemon=True)
        self._lanes[lane].start()

    def _attempt(self, duty: Callable[[], None]) -> None:
        try:
            duty()
        except Exception:
            logger.exception("A duty of the trainer failed")
            close_old_connections()
            self.stopping.wait(PAUSE_AFTER_FAILURE_S)


def _clear_up_after_discarded_jobs() -> None:
    """Their folders are on this machine, where no web process can reach them."""
    for folder in lab_path("jobs").glob("[0-9]*"):
        if not (job := Job.objects.defer("learnt").filter(id=folder.name).first()) or job.is_over:
            shutil.rmtree(folder, ignore_errors=True)
