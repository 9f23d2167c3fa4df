"""Runs the pipeline in a child process, so that a file which crashes or hangs a decoder costs only that child."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from queue import SimpleQueue
from typing import Any, overload

from inference.analysis import Analysis
from inference.jobs import Job, SampleAnswer, SampleJob, StillJob, SurveyJob
from inference.media.errors import UnreadableMedia
from inference.media.video.container import Survey
from inference.options import PipelineOptions

START_DEADLINE_S = 120
PULSE_S = 2
ORPHAN_S = 5
"""Past a job's deadline, after which a child ends itself: its parent must have been killed."""


class ChildCrashedError(Exception):
    """While it held this one file."""


class ChildUnavailableError(Exception):
    """Before it was given a file, so the file is not to blame."""


class Analyser:
    """The parent's handle on one long-lived child. For one thread at a time."""

    def __init__(self, options: PipelineOptions, deadline_s: float, gives_way: bool = False) -> None:
        self.options = options
        self._deadline_s = deadline_s
        self._gives_way = gives_way
        self._successors: SimpleQueue[Analyser] = SimpleQueue()
        self.process: BaseProcess | None = None
        self.is_loaded = False

    def start(self) -> None:
        """Returns once a child has its models loaded; at once if one already has."""
        self._hand_over()
        if self.process and self.process.is_alive():
            return
        self.stop()
        context = multiprocessing.get_context("spawn")  # a runtime that is loaded before a fork hangs
        self._pipe, far_end = context.Pipe()
        process = context.Process(target=_serve, args=(far_end, self.options, self._gives_way), daemon=True)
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
        self.is_loaded = True

    def switch(self, options: PipelineOptions) -> None:
        """From any thread. A second child loads the models while this one works, and takes over at the next `start`."""
        successor = Analyser(options, self._deadline_s, self._gives_way)
        successor.start()
        self._successors.put(successor)

    @property
    def is_switching(self) -> bool:
        return not self._successors.empty()

    def close(self) -> None:
        self._hand_over()
        self.stop()

    def _hand_over(self) -> None:
        while self.is_switching:
            successor = self._successors.get()
            self.options = successor.options
            self.stop()
            self.process, self._pipe = successor.process, successor._pipe
            self.is_loaded = True

    def stop(self) -> None:
        self.is_loaded = False
        if self.process:
            self.process.kill()
            self.process.join()
            self._pipe.close()
            self.process = None

    @overload
    def analyse(self, job: StillJob, pulse: Callable[[], None] = ...) -> Analysis: ...
    @overload
    def analyse(self, job: SurveyJob, pulse: Callable[[], None] = ...) -> Survey: ...
    @overload
    def analyse(self, job: SampleJob, pulse: Callable[[], None] = ...) -> SampleAnswer: ...

    def analyse(self, job: Job, pulse: Callable[[], None] = lambda: None) -> Any:
        """Calls `pulse` every few seconds for as long as it waits."""
        patience_s = self._deadline_s + (0 if isinstance(job, StillJob) else job.reading_s)
        try:
            self._pipe.send((job, patience_s))
        except OSError as error:
            self.stop()
            raise ChildUnavailableError("The analyser died while idle") from error
        try:
            answer = self._answer(pulse, patience_s)
        except BaseException:
            self.stop()  # its late answer must not be taken for the next file's
            raise
        if isinstance(answer, UnreadableMedia):
            raise answer
        return answer

    def _answer(self, pulse: Callable[[], None], patience_s: float) -> object:
        deadline = time.monotonic() + patience_s
        while not self._pipe.poll(min(PULSE_S, patience_s)):
            if time.monotonic() >= deadline:
                raise ChildCrashedError(f"took over {patience_s:.3g} s")
            pulse()
        try:
            return self._pipe.recv()
        except (EOFError, OSError) as error:
            raise ChildCrashedError("crashed the analyser") from error


def give_way() -> None:
    """Makes this process the last to get a core, and the first to be killed when memory runs out."""
    os.setsid()  # Linux may share the processor between sessions first, and heed `nice` only within each
    os.nice(19)
    for setting, value in (("autogroup", "19"), ("oom_score_adj", "1000")):
        with suppress(OSError):
            Path("/proc/self", setting).write_text(value)


def _serve(pipe: Connection, options: PipelineOptions, gives_way: bool) -> None:
    if gives_way:
        give_way()
    for number in (signal.SIGINT, signal.SIGTERM):  # sent to the whole group; the parent ends us in its own time
        signal.signal(number, signal.SIG_IGN)
    from inference.pipeline import Pipeline
    from inference.runner import Runner
    from inference.serving.package import PackageError

    try:
        pipeline = Pipeline(options)
        pipeline.warm_up()
    except (PackageError, RuntimeError) as error:
        pipe.send(str(error))
        return
    runner = Runner(pipeline)
    with suppress(EOFError, ConnectionError):  # the parent has gone
        pipe.send("")
        while True:
            job, patience_s = pipe.recv()
            signal.setitimer(signal.ITIMER_REAL, patience_s + ORPHAN_S)  # fatal, even inside a decoder's C code
            answer: object
            try:
                answer = runner.run(job)
            except UnreadableMedia as error:
                answer = error
            signal.setitimer(signal.ITIMER_REAL, 0)
            pipe.send(answer)
