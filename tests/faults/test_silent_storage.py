import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.apps.scenes import jpeg
from tests.faults.asking import asking
from tests.faults.servers import PostgreSQL
from tests.security.conftest import web_alone
from tests.site import PATIENCE_S

DRONES = 40  # more than the pool has connections, and than brief requests have threads


@pytest.mark.heavy
def test_uploads_that_wait_for_a_silent_bucket_hold_up_no_console(tmp_path):
    with ExitStack() as stack:
        (bucket := stack.enter_context(socket.create_server(("127.0.0.1", 0)))).settimeout(PATIENCE_S)
        settings = {
            **{f"EMBERWATCH_{name}": "only-for-tests" for name in ("S3_KEY_ID", "S3_SECRET", "SECRET_KEY")},
            "EMBERWATCH_S3_URL": f"http://127.0.0.1:{bucket.getsockname()[1]}/fires",
            "AWS_EC2_METADATA_DISABLED": "true",
            "DATABASE_URL": stack.enter_context(PostgreSQL()).url,
        }
        site = stack.enter_context(web_alone(tmp_path, **settings))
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
