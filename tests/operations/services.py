"""A service of docker-compose.yml as a plain process."""

import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import yaml

from tests.site import PATIENCE_S

SERVICES = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def on_loopback(words, port):
    return [word.replace("0.0.0.0", "127.0.0.1").replace("8000", str(port)) for word in words]


@contextmanager
def started(site, name):
    port = free_port()
    with (site.folder / "log").open("a") as log:
        command = [*site.command, *on_loopback(SERVICES[name]["command"], port)]
        process = subprocess.Popen(command, env=site.environment, stdin=subprocess.DEVNULL, stderr=log)
    process.name, process.port = name, port
    try:
        yield process
    finally:
        process.terminate()
        process.wait(PATIENCE_S)
