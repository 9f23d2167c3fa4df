"""A service of docker-compose.yml as a plain process."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

import yaml

from monitor.bench.site import free_port
from tests.site import PATIENCE_S

SERVICES = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"]


def on_loopback(words, port):
    return [word.replace("0.0.0.0", "127.0.0.1").replace("8000", str(port)) for word in words]


@contextmanager
def started(site, name):
    port = free_port()
    with (site.folder / "log").open("a") as log:
        process = site.spawn(*on_loopback(SERVICES[name]["command"], port), stdin=subprocess.DEVNULL, stderr=log)
    process.name, process.port = name, port
    try:
        yield process
    finally:
        process.terminate()
        process.wait(PATIENCE_S)
