"""A private S3 on loopback. Its gateway is a process apart, so that it can be stopped and the files kept."""

import json
import shutil
import signal
import socket
import subprocess
import uuid
from contextlib import ExitStack, contextmanager, suppress

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.shared import unavailable
from tests.site import wait_for

KEY_ID, SECRET = "emberwatch", "only-for-tests"
SERVER_PORTS = [f"{part}.{port}" for part in ("master", "volume", "filer") for port in ("port", "port.grpc")]


def free_ports(count):
    with ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class Seaweed:
    def __init__(self, folder):
        if not shutil.which("weed"):
            unavailable("SeaweedFS (weed)")
        self._folder, self._processes = folder, []
        *ports, self._port, self._grpc_port = free_ports(len(SERVER_PORTS) + 2)
        self._ports = dict(zip(SERVER_PORTS, ports, strict=True))
        self.url = f"http://127.0.0.1:{self._port}"
        config = Config(retries={"total_max_attempts": 1}, proxies={})
        keys = {"aws_access_key_id": KEY_ID, "aws_secret_access_key": SECRET}
        self.client = boto3.client("s3", "us-east-1", endpoint_url=self.url, config=config, **keys)

    @contextmanager
    def running(self):
        identity = {"name": "site", "credentials": [{"accessKey": KEY_ID, "secretKey": SECRET}], "actions": ["Admin"]}
        (self._folder / "keys.json").write_text(json.dumps({"identities": [identity]}))
        try:
            self._start(
                *("server", "-filer", "-dir=.", "-ip=127.0.0.1", "-master.telemetry=false", "-filer.localSocket=f"),
                *("-master.volumeSizeLimitMB=200", "-volume.max=500", "-master.raftHashicorp"),
                *(f"-{name}={port}" for name, port in self._ports.items()),
            )
            self._start_gateway()
            yield self
        finally:
            for process in self._processes:
                process.kill()
                process.wait()

    def new_bucket(self):
        """The settings of a site that uses it."""
        self.client.create_bucket(Bucket=(name := f"site-{uuid.uuid4().hex[:8]}"))
        # Its first file waits for volumes, which a new server makes only after 15 s.
        self.client.put_object(Bucket=name, Key="first", Body=b"first")
        self.client.delete_object(Bucket=name, Key="first")
        return {
            "EMBERWATCH_S3_URL": f"{self.url}/{name}",
            "EMBERWATCH_S3_KEY_ID": KEY_ID,
            "EMBERWATCH_S3_SECRET": SECRET,
            "EMBERWATCH_SECRET_KEY": "the same for every process, and long enough to be taken for a real key",
        }

    @contextmanager
    def down(self):
        self._gateway.kill()
        self._gateway.wait()
        try:
            yield
        finally:
            self._start_gateway()

    @contextmanager
    def hung(self):
        self._gateway.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._gateway.send_signal(signal.SIGCONT)

    def _start_gateway(self):
        filer = f"127.0.0.1:{self._ports['filer.port']}.{self._ports['filer.port.grpc']}"
        ports = f"-port={self._port}", f"-port.grpc={self._grpc_port}", "-port.iceberg=0"
        self._gateway = self._start("s3", f"-filer={filer}", "-config=keys.json", "-localSocket=s", *ports)
        wait_for(self._takes_files, "SeaweedFS")

    def _takes_files(self):
        assert self._processes[0].poll() is None, (self._folder / "log").read_text()
        with suppress(BotoCoreError, ClientError):
            return self.client.put_object(Bucket="probe", Key="probe", Body=b"probe")

    def _start(self, command, *arguments):
        with (self._folder / "log").open("a") as log:
            words = ["weed", "-logtostderr", command, "-ip.bind=127.0.0.1", *arguments]
            self._processes.append(subprocess.Popen(words, cwd=self._folder, stdout=log, stderr=log))
        return self._processes[-1]
