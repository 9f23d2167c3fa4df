"""A real Emberwatch on loopback, started and used as its users would."""

import json
import re
import signal
import socket
import sys
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

import httpx
import psutil
from websockets.sync.client import connect

from monitor.bench import site as bench
from tests.processes import children_with, is_gone, spawned_by

MANAGE = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]
PATIENCE_S = 90
SETTINGS = {
    "PYTHONPATH": "",  # a command finds its own code, as the wheel's must
    "AWS_EC2_METADATA_DISABLED": "true",
    "EMBERWATCH_DISK_WARNING_GB": "0",
}


def wait_for(condition, what="the condition", patience_s=PATIENCE_S):
    return bench.wait_for(condition, what, patience_s)


class Site(bench.Site):
    def __init__(self, folder, command=MANAGE, **settings):
        super().__init__(Path(folder), command, **SETTINGS | settings)
        self.http = httpx.Client(trust_env=False, timeout=PATIENCE_S)

    def start(self, port=0):
        """Returns once it listens, which is before it answers."""
        with (self.folder / "log").open("a") as log:
            earlier = self.log.count("Emberwatch is at")
            self.process = self.spawn("up", "--port", port, stdout=log, stderr=log)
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
            self.kill()
            print(self.log)

    def stop(self, how=signal.SIGINT):
        """Signals the supervisor alone. Gives the processes that it had, once all have ended."""
        descendants = self._descendants()
        self.process.send_signal(how)
        self._wait_until_gone(descendants)
        return descendants

    def kill(self):
        """Everything at once, which is seconds quicker."""
        descendants = self._descendants()
        self.process.kill()
        for process in descendants:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._wait_until_gone(descendants)

    def _descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True) if self.process.poll() is None else []

    def _wait_until_gone(self, descendants):
        self.process.wait(PATIENCE_S)
        wait_for(lambda: all(map(is_gone, descendants)), "every process to end")

    @property
    def log(self):
        return (self.folder / "log").read_text()

    @contextmanager
    def web_alone(self):
        """No worker, scheduler or stream reader, so nothing that is configured in it can be contacted."""
        with socket.create_server(("127.0.0.1", 0), backlog=2048) as listener, (self.folder / "log").open("w") as log:
            self.address = listener.getsockname()
            self.url = self.http.base_url = "http://{}:{}".format(*self.address)
            self.process = self.spawn("web", "--fd", listener.fileno(), pass_fds=[listener.fileno()], stderr=log)
        try:
            self.http.get("/livez").raise_for_status()
            yield self
        finally:
            self.process.terminate()
            self.process.wait(PATIENCE_S)
            print(self.log[-20_000:])

    def is_healthy(self):
        return self.http.get("/healthz").status_code == 200

    def wait_until_healthy(self):
        wait_for(self.is_healthy, "a worker")

    def child(self, subcommand):
        return next(iter(children_with(subcommand, psutil.Process(self.process.pid))), None)

    def analysers(self):
        return spawned_by(worker) if (worker := self.child("worker")) else []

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


def next_event(listener, patience_s=PATIENCE_S):
    return json.loads(listener.recv(patience_s))
