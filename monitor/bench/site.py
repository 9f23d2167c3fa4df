"""A throwaway Emberwatch on loopback: its commands, and its server."""

import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import httpx
import psutil

from monitor.bench.errors import BenchError

PYTHON = (sys.executable, "-P", "-m")
EMBERWATCH = (*PYTHON, "monitor")
PATIENCE_S = 600
# Nothing else is passed on, so no setting can lead it to a real database, broker, bucket, proxy or recipient.
INHERITED = ("PATH", "HOME", "TMPDIR", "LANG", "LD_LIBRARY_PATH", "EMBERWATCH_DEVICE", "EMBERWATCH_ANALYSERS")

Result = TypeVar("Result")


def wait_for(condition: Callable[[], Result | None], what: str) -> Result:
    """Asks less often as time passes, since the answers cost CPU time too."""
    began = time.monotonic()
    while not (result := condition()):
        if (waited_s := time.monotonic() - began) > PATIENCE_S:
            raise BenchError(f"Gave up waiting for {what}.")
        time.sleep(0.04 + waited_s / 50)
    return result


class Site:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.environment = {name: os.environ[name] for name in INHERITED if name in os.environ} | {
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
            "DJANGO_SETTINGS_MODULE": "monitor.settings",
            "EMBERWATCH_DATA_DIR": str(folder / "data"),
        }

    def run(self, *arguments: object, program: Sequence[str] = EMBERWATCH) -> str:
        command = [*program, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True)
        if done.returncode:
            raise BenchError(f"`{arguments[0]}` ended with status {done.returncode}: {done.stderr[-1000:]}")
        return done.stdout

    @contextmanager
    def started(self, command: str, *arguments: object) -> Iterator[Callable[[], str]]:
        """For a command that runs until Ctrl-C. Gives a way to read what it has said, which fails once it has ended."""

        def said() -> str:
            if process.poll() is not None:
                raise BenchError(f"`{command}` ended with status {process.returncode}: {log.read_text()[-1000:]}")
            return log.read_text()

        with (log := self.folder / f"{command}.log").open("w") as file:
            line = [*EMBERWATCH, command, *map(str, arguments)]
            process = subprocess.Popen(line, env=self.environment, cwd=self.folder, stdout=file, stderr=file)
        try:
            yield said
        finally:
            process.send_signal(signal.SIGTERM)
            process.wait(PATIENCE_S)

    @contextmanager
    def serving(self) -> Iterator[str]:
        """Gives the link that creates the first admin, once frames are being analysed."""
        with self.started("up", "--port", 0) as said, httpx.Client(trust_env=False, timeout=PATIENCE_S) as http:
            link = wait_for(lambda: re.search(r"(http://\S+)/setup/\S+/", said()), "the server")
            wait_for(lambda: said() and http.get(f"{link[1]}/healthz").is_success, "a worker")
            yield link[0]


def web_process() -> psutil.Process:
    servers = (child for supervisor in psutil.Process().children() for child in supervisor.children())
    return next(child for child in servers if "web" in child.cmdline())
