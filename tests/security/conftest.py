import socket
import subprocess
from contextlib import contextmanager

import pytest

from tests.site import PATIENCE_S, Site


@contextmanager
def web_alone(folder, **environment):
    """No worker, scheduler or stream reader, so nothing that is configured in it can be contacted."""
    site = Site(folder, EMBERWATCH_TILE_URL="", **environment)
    with socket.create_server(("127.0.0.1", 0), backlog=2048) as listener, (site.folder / "log").open("w") as log:
        site.address = listener.getsockname()
        site.url = site.http.base_url = "http://{}:{}".format(*site.address)
        command = [*site.command, "web", "--fd", str(listener.fileno())]
        site.process = subprocess.Popen(command, env=site.environment, pass_fds=[listener.fileno()], stderr=log)
    try:
        site.http.get("/livez").raise_for_status()
        yield site
    finally:
        site.process.terminate()
        site.process.wait(PATIENCE_S)
        print(site.log[-20_000:])


@pytest.fixture(scope="module")
def site(request, tmp_path_factory):
    with web_alone(tmp_path_factory.mktemp("site"), **getattr(request.module, "ENVIRONMENT", {})) as site:
        yield site
