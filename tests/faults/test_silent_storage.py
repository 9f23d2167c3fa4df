import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from monitor.accounts.shares import KNOWN_TURNS
from tests.apps.scenes import jpeg
from tests.faults.asking import asking
from tests.faults.servers import PostgreSQL
from tests.site import PATIENCE_S, Site

DRONES = 40  # more than the pool has connections, and than brief requests have threads
CONSOLES = 4  # whose turns add up to those threads


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def bucket(stack):
    (listener := stack.enter_context(socket.create_server(("127.0.0.1", 0)))).settimeout(PATIENCE_S)
    return listener


@pytest.fixture
def site(stack, bucket, tmp_path):
    settings = {
        **{f"EMBERWATCH_{name}": "only-for-tests" for name in ("S3_KEY_ID", "S3_SECRET", "SECRET_KEY")},
        "EMBERWATCH_S3_URL": f"http://127.0.0.1:{bucket.getsockname()[1]}/fires",
        "AWS_EC2_METADATA_DISABLED": "true",
        "DATABASE_URL": stack.enter_context(PostgreSQL()).url,
    }
    return stack.enter_context(Site(tmp_path, **settings).web_alone())


@pytest.mark.heavy
def test_uploads_that_wait_for_a_silent_bucket_hold_up_no_console(site, bucket, stack):
    with asking(site) as ask:
        tokens = ask("enrol", DRONES)
    site.get("status")

    drones = stack.enter_context(ThreadPoolExecutor(DRONES))
    sent = [drones.submit(site.request, "POST", "uploads", token, files={"file": jpeg()}) for token in tokens]
    for _ in tokens:
        stack.enter_context(bucket.accept()[0])
    site.get("status")
    assert not any(each.done() for each in sent)
    assert {(each.result().status_code, each.result().headers["Retry-After"]) for each in sent} == {(503, "1")}


@pytest.mark.heavy
def test_consoles_that_wait_for_stored_files_still_hear_the_status(site, bucket, stack):
    with asking(site) as ask:
        path, tokens = f"maps/{ask('add_map')}/file", ask("enrol_viewers", CONSOLES) * KNOWN_TURNS

    tiles = stack.enter_context(ThreadPoolExecutor(len(tokens)))
    asked = [tiles.submit(site.request, "GET", path, token) for token in tokens]
    for _ in tokens:
        stack.enter_context(bucket.accept()[0])
    site.request("GET", "status", tokens[0]).raise_for_status()
    assert not any(each.done() for each in asked)
    assert {each.result().status_code for each in asked} == {503}
