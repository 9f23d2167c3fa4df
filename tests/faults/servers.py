"""A PostgreSQL and a Redis of the test's own, which it may stop and start as it likes."""

import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import redis

from monitor.bench.site import free_port
from tests.shared import unavailable
from tests.site import wait_for


class Server:
    def __init__(self):
        self.port = free_port()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()


class Redis(Server):
    def start(self):
        """Always empty."""
        program = shutil.which("redis-server") or unavailable("redis-server")
        arguments = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen([program, *arguments], stdout=subprocess.DEVNULL)
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.from_url(self.url)
        wait_for(self._answers, "Redis")

    def stop(self):
        self._process.kill()
        self._process.wait()

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()


class PostgreSQL(Server):
    def __enter__(self):
        found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
        self._program = found or unavailable("PostgreSQL's pg_ctl")
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self._folder = tempfile.mkdtemp(dir="/tmp")
        if self._user:
            shutil.chown(self._folder, self._user)
        self.url = f"postgres://emberwatch@127.0.0.1:{self.port}/postgres"
        self._control("init", "-o", "-U emberwatch -A trust -E UTF8 --no-locale --no-sync")
        return super().__enter__()

    def __exit__(self, *_):
        with suppress(subprocess.CalledProcessError):  # a test that failed may have left it stopped
            self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        self._control("start", "-l", f"{self._folder}/log", "-o", f"-h 127.0.0.1 -p {self.port} -k {self._folder}")

    def stop(self, mode="immediate"):
        """`immediate` is a crash, which it must recover from."""
        self._control("stop", "-m", mode)

    def _control(self, *arguments):
        command = [self._program, "--silent", "-D", self._folder, *arguments]
        subprocess.run(command, user=self._user, cwd="/", check=True, stdout=subprocess.DEVNULL)
