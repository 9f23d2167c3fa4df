"""What a worker process does with the queue: analyse it, and sweep up what a crash or a lost message left."""

import logging
import math
import os
import socket
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from queue import SimpleQueue

from django.conf import settings
from django.db import InterfaceError, OperationalError, close_old_connections

from inference.child import Analyser, ChildCrashedError, ChildUnavailableError
from inference.jobs import SampleJob
from inference.media.errors import UnreadableMedia
from monitor.ingest import failures, health, queue, videos
from monitor.ingest.configuration import pipeline_options
from monitor.ingest.following import Follower
from monitor.ingest.jobs import still_job, survey_job
from monitor.ingest.models import Kind, Part, Upload
from monitor.ingest.recording import record, record_sample
from monitor.system.database import unsynced
from monitor.system.logs import about_upload
from monitor.system.storage import StorageUnavailableError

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
        follow = Follower(self.name, self._analysers).follow
        self._follower = threading.Thread(target=follow, args=(self.stopping,), daemon=True)

    def drain(self) -> None:
        """Analyses until the queue is empty."""
        with self._analyser() as analyser:
            try:
                while not self.stopping.is_set():
                    analyser.start()
                    with unsynced():
                        work = queue.claim()
                    self._worked_at = time.monotonic()
                    if not work:
                        return
                    self._attempt(work, analyser)
            except ChildUnavailableError as error:
                logger.error("%s", error)
                if analyser.options.models_dir and not settings.MODELS_DIR:
                    # The shipped models are better than none, and the follower will try the promoted ones again.
                    analyser.options = replace(analyser.options, models_dir=None)
                else:
                    self.stopping.wait(RESTART_PAUSE_S)
            except (OperationalError, InterfaceError, StorageUnavailableError) as error:
                logger.error("Analysis must wait: %s", error)
            except Exception:
                logger.exception("Taking work from the queue failed")
            finally:
                close_old_connections()

    def sweep_forever(self) -> None:
        """Each idle analyser looks at the queue without being told to, so no frame depends on the broker."""
        self._follower.start()
        with ThreadPoolExecutor(len(self._analysers)) as unprompted:
            while True:
                try:
                    queue.requeue_abandoned()
                    for _ in range(self._idle.qsize()):
                        unprompted.submit(self.drain)
                    if time.monotonic() - self._worked_at < 2 * SWEEP_EVERY_S:
                        health.beat(self.name)
                except Exception:
                    logger.exception("The sweep failed")
                    close_old_connections()
                if self.stopping.wait(SWEEP_EVERY_S):
                    return

    def stop_analysers(self) -> None:
        if self._follower.is_alive():
            self._follower.join()
        for analyser in self._analysers:
            analyser.close()

    def _attempt(self, work: Upload | Part, analyser: Analyser) -> None:
        with about_upload(work.upload_id if isinstance(work, Part) else work.id):
            self._analyse(work, analyser)

    def _analyse(self, work: Upload | Part, analyser: Analyser) -> None:
        error = None
        try:
            if isinstance(work, Part):
                self._analyse_part(work, analyser)
            elif work.kind == Kind.VIDEO:
                clip = survey_job(work, partial(self._make_way, work, analyser))
                videos.split(work, analyser.analyse(clip, partial(self._pulse, work)))
            else:
                record(work, analyser.analyse(still_job(work), partial(self._pulse, work)))
        except UnreadableMedia as cause:
            error = str(cause)
        except ChildCrashedError as cause:
            logger.error("The file %s", cause)
            error = failures.count_crash(work, str(cause))
        except ChildUnavailableError:
            queue.release(work)
        except (OperationalError, InterfaceError, StorageUnavailableError):
            raise  # the database or S3 is away; the lease will run out and the sweeper will requeue
        except Exception as cause:
            logger.exception("The file could not be processed")
            error = f"The server could not process it ({type(cause).__name__}). Its log has the details."
        if error and isinstance(work, Part):
            videos.end_part(work, error)
        elif error and isinstance(work, Upload):
            failures.fail(work, error)

    def _analyse_part(self, part: Part, analyser: Analyser) -> None:
        """Between frames it makes way for live ones, keeping its decoder open."""
        clip, end_s = survey_job(part.upload, partial(self._make_way, part, analyser)), part.end_s or math.inf
        while not self.stopping.is_set():
            answer = analyser.analyse(SampleJob(clip, part.resume_s, end_s), partial(self._pulse, part))
            part.warning = answer.damage or part.warning
            if not answer.sampled:
                return videos.end_part(part)
            if not record_sample(part, answer.sampled):
                return None
            self._worked_at = time.monotonic()
            self._analyse_live(part, analyser)
        return queue.release(part)

    def _make_way(self, waiting: Upload | Part, analyser: Analyser) -> None:
        """While a video is being fetched."""
        self._pulse(waiting)
        self._analyse_live(waiting, analyser)

    def _analyse_live(self, waiting: Upload | Part, analyser: Analyser) -> None:
        while not self.stopping.is_set() and (live := queue.claim(live_only=True)):
            self._attempt(live, analyser)
            self._pulse(waiting)
            analyser.start()

    def _pulse(self, work: Upload | Part) -> None:
        self._worked_at = time.monotonic()
        queue.renew(work)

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
