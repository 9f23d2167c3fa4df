"""A real Emberwatch on loopback, started and used as its users would."""

import json
import os
import re
import signal
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psutil
import psycopg
import redis
from websockets.sync.client import connect

from tests.shared import unavailable

MANAGE = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]
PATIENCE_S = 90


def wait_for(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


@contextmanager
def server_urls():
    """An empty database and an empty Redis, on the servers that TEST_DATABASE_URL and TEST_REDIS_URL name."""
    if not {"TEST_DATABASE_URL", "TEST_REDIS_URL"} <= os.environ.keys():
        unavailable("PostgreSQL and Redis (TEST_DATABASE_URL, TEST_REDIS_URL)")
    server, name = os.environ["TEST_DATABASE_URL"], f"emberwatch_{uuid.uuid4().hex}"
    runner = os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")
    redis_url = urlsplit(os.environ["TEST_REDIS_URL"])._replace(path=runner).geturl()
    redis.from_url(redis_url).flushdb()
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            database_url = urlsplit(server)._replace(path=name).geturl()
            yield {"DATABASE_URL": database_url, "REDIS_URL": redis_url}
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Site:
    def __init__(self, folder, command=MANAGE, **environment):
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("EMBERWATCH_", "DJANGO_", "PYTHONPATH"))
            and name not in ("DATABASE_URL", "REDIS_URL")
        }
        self.folder, self.command = Path(folder), command
        own = {"EMBERWATCH_DATA_DIR": str(self.folder / "data"), "EMBERWATCH_DISK_WARNING_GB": "0"}
        self.environment = {**inherited, **own, **environment}
        self.http = httpx.Client(trust_env=False, timeout=PATIENCE_S)

    def run(self, *arguments):
        done = subprocess.run(
            [*self.command, *map(str, arguments)], env=self.environment, cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def start(self, port=0):
        """Returns once it listens, which is before it answers."""
        with (self.folder / "log").open("a") as log:
            earlier = self.log.count("Emberwatch is at")
            command = [*self.command, "up", "--port", str(port)]
            self.process = subprocess.Popen(command, env=self.environment, cwd=self.folder, stdout=log, stderr=log)
        wait_for(lambda: self.log.count("Emberwatch is at") > earlier or self.process.poll() is not None, "the server")
        assert self.process.poll() is None, self.log
        self.url = self.http.base_url = re.findall(r"is at (\S+)/ ", self.log)[-1]

    @contextmanager
    def running(self):
        (self.folder / "log").write_text("")
        try:
            self.start()
            self.wait_until_healthy()
            yield self
        finally:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(PATIENCE_S)
            print(self.log)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def is_healthy(self):
        return self.http.get("/healthz").status_code == 200

    def wait_until_healthy(self):
        wait_for(self.is_healthy, "a worker")

    def child(self, subcommand):
        children = psutil.Process(self.process.pid).children()
        return next((child for child in children if subcommand in _arguments(child)), None)

    def analysers(self):
        try:
            children = worker.children() if (worker := self.child("worker")) else []
        except psutil.NoSuchProcess:
            return []
        return [child for child in children if "--multiprocessing-fork" in _arguments(child)]

    def add_drone(self, name):
        return self.run("add_drone", name).split()[-1]

    def add_user(self, name, role):
        """The token, and the link for choosing a password."""
        printed = self.run("add_user", name, "--role", role)
        return printed.split()[-1], self.url + re.search(r"/password/\S+", printed)[0]

    @cached_property
    def drone(self):
        return self.add_drone("Kestrel")

    @cached_property
    def operator(self):
        return self.add_user("duty", "operator")[0]

    def request(self, method, path, token=None, headers=(), **options):
        headers = {"Authorization": f"Bearer {token or self.operator}", **dict(headers)}
        return self.http.request(method, f"/api/v1/{path}", headers=headers, **options)

    def get(self, path, **parameters):
        return self.request("GET", path, params=parameters).raise_for_status().json()

    def upload(self, file, token=None, **fields):
        name, content = (file.name, file.read_bytes()) if isinstance(file, Path) else ("picture.jpg", file)
        response = self.request("POST", "uploads", token or self.drone, files={"file": (name, content)}, data=fields)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def result(self, upload_id):
        def finished():
            upload = self.get(f"uploads/{upload_id}")
            return upload["status"] in ("done", "failed") and upload

        return wait_for(finished, "the analysis")

    def socket(self, after=None, headers=None):
        url = f"{self.url.replace('http', 'ws')}/ws/live" + ("" if after is None else f"?after={after}")
        headers = {"Authorization": f"Bearer {self.operator}"} if headers is None else headers
        return connect(url, additional_headers=headers, proxy=None, max_queue=None)


def next_event(socket, patience_s=PATIENCE_S):
    return json.loads(socket.recv(patience_s))


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def _arguments(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []
