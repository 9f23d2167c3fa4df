"""Three lanes, so that hours of training hold up neither a model's check nor the shadow."""

import logging
import shutil
import threading
from collections.abc import Callable
from functools import partial

from django.db import close_old_connections, connection

from monitor.lab import serving, shadows
from monitor.lab.models import Job, lab_path
from monitor.lab.trainer.running import run
from monitor.lab.trainer.shadowing import follow

logger = logging.getLogger(__name__)

STEP_S, PAUSE_AFTER_FAILURE_S = 1, 5
GRACE_S = 2


class Trainer:
    """Only one may run on a data folder: it takes whatever is marked as running to have been cut off."""

    def __init__(self) -> None:
        self.stopping = threading.Event()
        self._lanes: dict[str, threading.Thread] = {}

    def work(self) -> None:
        shutil.rmtree(lab_path("scratch"), ignore_errors=True)
        with serving.changing():  # after a restore or a crash, the link may not be what the promotions say
            pass
        try:
            while True:
                self._attempt(self._step)
                self.stopping.wait(STEP_S)
        finally:
            self.stopping.set()
            for lane in self._lanes.values():
                lane.join(GRACE_S)

    def _step(self) -> None:
        serving.settle()
        for job in Job.objects.filter(status__in=Job.ACTIVE).order_by("id"):
            if self._is_free(lane := "training" if job.is_training else "files"):
                job.move(Job.Status.RUNNING, status=Job.Status.QUEUED)
                self._start(lane, partial(run, job, self.stopping))
        if self._is_free("shadow") and (shadow := shadows.running()):
            self._start("shadow", partial(follow, shadow, self.stopping))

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
