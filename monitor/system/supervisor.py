"""Keeps `emberwatch` subcommands running until told to stop, and takes them along if it is killed itself."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

logger = logging.getLogger(__name__)

SUPERVISED = "EMBERWATCH_SUPERVISED"
GRACE_S = 10
LONGEST_PAUSE_S = 10


@dataclass
class Child:
    arguments: Sequence[str]
    descriptors: Sequence[int] = ()
    _process: subprocess.Popen[bytes] | None = None
    _started_at: float = 0
    _pause_s: float = 0

    def keep_alive(self) -> None:
        if self._process and self._process.poll() is not None:
            logger.error("The %s process ended with status %s; restarting", self.arguments[0], self._process.returncode)
            self.reap()
            died_young = time.monotonic() - self._started_at < LONGEST_PAUSE_S
            self._pause_s = min(2 * self._pause_s + 1, LONGEST_PAUSE_S) if died_young else 0
        if not self._process and time.monotonic() >= self._started_at + self._pause_s:
            self._started_at = time.monotonic()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "monitor", *self.arguments],
                env=supervised_environment(),
                stdin=subprocess.PIPE,
                pass_fds=self.descriptors,
                start_new_session=True,  # Ctrl-C reaches only the supervisor, which stops things in order
            )

    def ask_to_stop(self) -> None:
        if self._process:
            self._process.terminate()

    def reap(self) -> None:
        """Waits a while for the process, then ends whatever is left of it and of its own children."""
        if process := self._process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(GRACE_S)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
            self._process = None


def supervised_environment() -> dict[str, str]:
    """For a child that imports what this process does, and heeds `stop_with_supervisor`."""
    return {**os.environ, SUPERVISED: "1", "PYTHONPATH": os.pathsep.join(sys.path)}


def supervise(children: Sequence[Child]) -> None:
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # respect nohup
            signal.signal(number, lambda received, _: signals.append(received))
    try:
        while not signals:
            for child in children:
                child.keep_alive()
            time.sleep(0.1)
    finally:
        for child in children:
            child.ask_to_stop()
        for child in children:
            child.reap()


def stop_with_supervisor() -> None:
    """For a child to call. Its standard input closes when the supervisor dies, however that happens."""

    def watch() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE_S)
        with suppress(ProcessLookupError):
            os.killpg(os.getpid(), signal.SIGKILL)  # as the supervisor would have

    if os.environ.get(SUPERVISED):
        threading.Thread(target=watch, daemon=True).start()
