"""What a worker process does with the queue: analyse it, and sweep up what a crash or a lost message left."""

import logging
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from queue import SimpleQueue

from django.conf import settings
from django.db import InterfaceError, OperationalError, close_old_connections

from inference.child import Analyser, ChildCrashedError, ChildUnavailableError, Job
from inference.media.errors import UnreadableMedia
from monitor.ingest import health, queue
from monitor.ingest.configuration import clock_zone, pipeline_options
from monitor.ingest.models import Upload
from monitor.ingest.recording import record
from monitor.maps.models import terrain_paths

logger = logging.getLogger(__name__)

SWEEP_EVERY_S = 2
RESTART_PAUSE_S = 5


class Worker:
    def __init__(self) -> None:
        self.name = f"{socket.gethostname()[:100]}:{os.getpid()}"
        self.stopping = threading.Event()
        self._analysers = [
            Analyser(pipeline_options(), settings.ANALYSIS_DEADLINE_S) for _ in range(settings.ANALYSERS)
        ]
        self._idle: SimpleQueue[Analyser] = SimpleQueue()
        for analyser in self._analysers:
            self._idle.put(analyser)
        self._worked_at = -float("inf")

    def drain(self) -> None:
        """Analyses until the queue is empty."""
        with self._analyser() as analyser:
            try:
                while not self.stopping.is_set():
                    analyser.start()
                    upload = queue.claim()
                    self._worked_at = time.monotonic()
                    if not upload:
                        return
                    self._analyse(upload, analyser)
            except ChildUnavailableError as error:
                logger.error("%s", error)
                self.stopping.wait(RESTART_PAUSE_S)

    def sweep_forever(self) -> None:
        """The wake-up is sent even for an empty queue: its round trip is what proves this worker healthy."""
        while True:
            try:
                queue.requeue_abandoned()
                for _ in range(self._idle.qsize()):
                    queue.wake_a_worker()
                if time.monotonic() - self._worked_at < 2 * SWEEP_EVERY_S:
                    health.beat(self.name)
            except Exception:
                logger.exception("The sweep failed")
                close_old_connections()
            if self.stopping.wait(SWEEP_EVERY_S):
                return

    def stop_analysers(self) -> None:
        for analyser in self._analysers:
            analyser.stop()

    def _analyse(self, upload: Upload, analyser: Analyser) -> None:
        try:
            record(upload, analyser.analyse(_job(upload), partial(self._pulse, upload)))
        except UnreadableMedia as error:
            queue.fail(upload, str(error))
        except ChildCrashedError as error:
            logger.error("Upload %s %s", upload.id, error)
            queue.count_crash(upload, str(error))
        except ChildUnavailableError:
            queue.release(upload)
        except (OperationalError, InterfaceError):
            raise  # the database is away; the lease will run out and the sweeper will requeue
        except Exception as error:
            logger.exception("Upload %s failed", upload.id)
            queue.fail(upload, f"The server could not process it ({type(error).__name__}). Its log has the details.")

    def _pulse(self, upload: Upload) -> None:
        self._worked_at = time.monotonic()
        queue.renew(upload)

    @contextmanager
    def _analyser(self) -> Iterator[Analyser]:
        analyser = self._idle.get()
        try:
            yield analyser
        finally:
            self._idle.put(analyser)


@cache
def this_worker() -> Worker:
    return Worker()


def _job(upload: Upload) -> Job:
    try:
        with upload.file.open() as file:
            data = file.read()
    except FileNotFoundError as error:
        raise UnreadableMedia("The file is missing from the server's storage.") from error
    zone = clock_zone(upload.drone.time_zone if upload.drone else "")
    fields = upload.fields
    return Job(data, fields.overrides, zone, fields.modality, upload.mop_up, terrain_paths(), settings.MAX_STILL_PIXELS)
