"""A throwaway Emberwatch on loopback: its commands, and its server."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import httpx
import psutil

from monitor.bench.errors import BenchError

PYTHON = (sys.executable, "-P", "-m")
EMBERWATCH = (*PYTHON, "monitor")
PATIENCE_S = 600
# Nothing else is passed on, so no setting can lead it to a real database, broker, bucket, proxy or recipient.
INHERITED = ("PATH", "HOME", "TMPDIR", "LANG", "LD_LIBRARY_PATH", "EMBERWATCH_DEVICE", "EMBERWATCH_ANALYSERS")

Result = TypeVar("Result")


def wait_for(condition: Callable[[], Result | None], what: str, patience_s: float = PATIENCE_S) -> Result:
    """Asks less often as time passes, since the answers cost CPU time too."""
    began = time.monotonic()
    while not (result := condition()):
        if (waited_s := time.monotonic() - began) > patience_s:
            raise BenchError(f"Gave up waiting for {what}.")
        time.sleep(0.04 + min(waited_s / 50, 0.5))
    return result


def free_port(kind: socket.SocketKind = socket.SOCK_STREAM) -> int:
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Site:
    def __init__(self, folder: Path, command: Sequence[str] = EMBERWATCH, **settings: str) -> None:
        self.folder, self.command = folder, command
        self.environment = {name: os.environ[name] for name in INHERITED if name in os.environ} | {
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
            "DJANGO_SETTINGS_MODULE": "monitor.settings",
            "EMBERWATCH_DATA_DIR": str(folder / "data"),
            **settings,
        }

    def spawn(self, *arguments: object, **options: Any) -> subprocess.Popen[str]:
        line = [*self.command, *map(str, arguments)]
        return subprocess.Popen(line, env=self.environment, cwd=self.folder, text=True, **options)

    def attempt(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        line = [*self.command, *map(str, arguments)]
        return subprocess.run(line, env=self.environment, cwd=self.folder, capture_output=True, text=True)

    def run(self, *arguments: object) -> str:
        if (done := self.attempt(*arguments)).returncode:
            raise BenchError(f"`{arguments[0]}` ended with status {done.returncode}: {done.stderr[-1000:]}")
        return done.stdout

    def add_drone(self, name: str) -> str:
        """Gives its token."""
        return self.run("add_drone", name).split()[-1]

    @contextmanager
    def started(self, command: str, *arguments: object) -> Iterator[Callable[[], str]]:
        """For a command that runs until Ctrl-C. Gives a way to read what it has said, which fails once it has ended."""

        def said() -> str:
            if process.poll() is not None:
                raise BenchError(f"`{command}` ended with status {process.returncode}: {log.read_text()[-1000:]}")
            return log.read_text()

        with (log := self.folder / f"{command}.log").open("w") as file:
            process = self.spawn(command, *arguments, stdout=file, stderr=file)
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
