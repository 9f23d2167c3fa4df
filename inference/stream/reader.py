"""The parent's side: it keeps a decoding child alive, and holds the last picture that the child sent."""

import multiprocessing
import os
import signal
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from inference.stream.address import check_address
from inference.stream.report import Report, Shot, StreamState

POLL_S = 0.2
SILENT_S = 8  # a child that has a stream reports at least every second
HUNG_S = 20
RESTART_S = 2


class StreamReader:
    """With `listen`, it waits for the drone to push to the address. Safe to share between threads."""

    def __init__(self, url: str, listen: bool = False) -> None:
        check_address(url, listen)
        self._url, self._listen = url, listen
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._supervisor: threading.Thread | None = None
        self._shot: Shot | None = None
        self._record(Report(StreamState.DOWN, "The reader is stopped."))

    def start(self) -> None:
        if self._supervisor is None:
            self._stopping.clear()
            self._record(Report(StreamState.CONNECTING, "Waiting for the drone to connect." if self._listen else ""))
            self._supervisor = threading.Thread(target=self._supervise, name="stream", daemon=True)
            self._supervisor.start()

    def stop(self) -> None:
        if supervisor := self._supervisor:
            self._stopping.set()
            supervisor.join()
            self._supervisor = None
            self._record(Report(StreamState.DOWN, "The reader is stopped."))

    def status(self) -> tuple[StreamState, str]:
        with self._lock:
            if self._state == StreamState.LIVE and time.monotonic() - self._heard_at > SILENT_S:
                return StreamState.FROZEN, "The decoder has stopped answering."
            return self._state, self._reason

    def newest(self) -> Shot | None:
        """None if there has been no picture since the last call, or the picture is frozen."""
        with self._lock:
            shot, self._shot = self._shot, None
        return shot

    def _record(self, report: Report) -> None:
        with self._lock:
            self._state, self._reason, self._heard_at = report.state, report.reason, time.monotonic()
            self._shot = None if report.state == StreamState.FROZEN else report.shot or self._shot

    def _supervise(self) -> None:
        """The child reconnects by itself. It is replaced only if it crashes or hangs."""
        while not self._stopping.is_set():
            with suppress(EOFError, OSError):
                self._run_child()
            if not self._stopping.is_set():
                self._record(Report(StreamState.DOWN, "The decoder failed, and is being restarted."))
                self._stopping.wait(RESTART_S)

    def _run_child(self) -> None:
        context = multiprocessing.get_context("spawn")
        pipe, far_end = context.Pipe()
        child = context.Process(target=_serve, args=(far_end, self._url, self._listen), daemon=True)
        with pipe:
            with far_end:
                child.start()
            try:
                while not self._stopping.is_set() and not self._is_hung():
                    if pipe.poll(POLL_S):
                        self._record(pipe.recv())
            finally:
                _kill_with_its_group(child)

    def _is_hung(self) -> bool:
        has_stream = self._state in (StreamState.LIVE, StreamState.FROZEN)
        return has_stream and time.monotonic() - self._heard_at > HUNG_S


def _kill_with_its_group(child: BaseProcess) -> None:
    if child.pid:
        with suppress(ProcessLookupError, PermissionError):  # it has not made its group yet
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    child.join()


def _serve(pipe: Connection, url: str, listen: bool) -> None:
    os.setsid()  # so that one signal also ends the relay that an SRT stream needs
    threading.Thread(target=_die_with_parent, args=(pipe,), daemon=True).start()
    from inference.stream.watch import watch

    with suppress(ConnectionError):
        for report in watch(url, listen):
            pipe.send(report)
    _die_with_parent(pipe)


def _die_with_parent(pipe: Connection) -> None:
    """The parent never writes, so the pipe becomes readable only when it has gone."""
    pipe.poll(None)
    os.killpg(os.getpid(), signal.SIGKILL)
