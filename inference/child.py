"""Runs the pipeline in a child process, so that a file which crashes or hangs a decoder costs only that child."""

import logging
import multiprocessing
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import lru_cache
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path

from inference.analysis import Analysis
from inference.geo import Terrain, TerrainError
from inference.media.errors import UnreadableMedia
from inference.media.frame import Modality
from inference.media.header import MAX_PIXELS
from inference.media.metadata import Overrides
from inference.media.still import open_still
from inference.options import PipelineOptions

logger = logging.getLogger(__name__)

START_DEADLINE_S = 120
PULSE_S = 2


class ChildCrashedError(Exception):
    """While it held this one file."""


class ChildUnavailableError(Exception):
    """Before it was given a file, so the file is not to blame."""


@dataclass(frozen=True)
class Job:
    data: bytes = field(repr=False)
    overrides: Overrides | None = None
    zone: tzinfo | None = None
    modality: Modality | None = None
    mop_up: bool = False
    terrain: tuple[Path, ...] = ()
    max_pixels: int = MAX_PIXELS


class Analyser:
    """The parent's handle on one long-lived child. For one thread at a time."""

    def __init__(self, options: PipelineOptions, deadline_s: float) -> None:
        self._options = options
        self._deadline_s = deadline_s
        self.process: BaseProcess | None = None

    def start(self) -> None:
        """Returns once a child has its models loaded; at once if one already has."""
        if self.process and self.process.is_alive():
            return
        self.stop()
        context = multiprocessing.get_context("spawn")  # a runtime that is loaded before a fork hangs
        self._pipe, far_end = context.Pipe()
        process = context.Process(target=_serve, args=(far_end, self._options), daemon=True)
        process.start()
        self.process = process
        far_end.close()
        try:
            problem = self._pipe.recv() if self._pipe.poll(START_DEADLINE_S) else "it took too long"
        except (EOFError, OSError):
            problem = "it died"
        if problem:
            self.stop()
            raise ChildUnavailableError(f"The analyser could not start: {problem}")

    def stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.join()
            self._pipe.close()
            self.process = None

    def analyse(self, job: Job, pulse: Callable[[], None] = lambda: None) -> Analysis:
        """Calls `pulse` every few seconds for as long as it waits."""
        try:
            self._pipe.send(job)
        except OSError as error:
            self.stop()
            raise ChildUnavailableError("The analyser died while idle") from error
        try:
            answer = self._answer(pulse)
        except BaseException:
            self.stop()  # its late answer must not be taken for the next file's
            raise
        if isinstance(answer, UnreadableMedia):
            raise answer
        return answer

    def _answer(self, pulse: Callable[[], None]) -> Analysis | UnreadableMedia:
        deadline = time.monotonic() + self._deadline_s
        while not self._pipe.poll(min(PULSE_S, self._deadline_s)):
            if time.monotonic() >= deadline:
                raise ChildCrashedError(f"took over {self._deadline_s:g} s")
            pulse()
        try:
            answer: Analysis | UnreadableMedia = self._pipe.recv()
        except (EOFError, OSError) as error:
            raise ChildCrashedError("crashed the analyser") from error
        return answer


def _serve(pipe: Connection, options: PipelineOptions) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):  # sent to the whole group; the parent ends us in its own time
        signal.signal(number, signal.SIG_IGN)
    from inference.pipeline import Pipeline
    from inference.serving.package import PackageError

    try:
        pipeline = Pipeline(options)
        pipeline.warm_up()
    except (PackageError, RuntimeError) as error:
        pipe.send(str(error))
        return
    with suppress(EOFError, ConnectionError):  # the parent has gone
        pipe.send("")
        while True:
            job: Job = pipe.recv()
            try:
                frame = open_still(job.data, job.overrides, job.zone, job.modality, job.max_pixels)
                pipe.send(pipeline.analyse(frame, _terrain(tuple(filter(Path.is_file, job.terrain))), job.mop_up))
            except UnreadableMedia as error:
                pipe.send(error)


@lru_cache(maxsize=1)
def _terrain(paths: tuple[Path, ...]) -> Terrain | None:
    """A lost elevation model makes positions vaguer, and says so in their radius. It must not stop alerts."""
    try:
        return Terrain(paths) if paths else None
    except TerrainError:
        logger.exception("Locating without terrain")
        return None
