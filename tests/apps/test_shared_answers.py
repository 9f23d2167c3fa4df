import threading
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from types import SimpleNamespace

import pytest
from PIL import Image

from monitor.console import api as console
from monitor.fleet.models import Drone
from monitor.ingest import pictures
from monitor.ingest.models import Upload
from monitor.system.memo import Memo
from tests.apps.scenes import jpeg, queued, report
from tests.site import wait_for


def test_a_thumbnail_is_rendered_once_and_only_served_while_its_frame_has_that_file(
    client_of, drone, operator, monkeypatch
):
    opened, open_still = [], pictures.open_still
    monkeypatch.setattr(pictures, "open_still", lambda *given, **more: opened.append(1) or open_still(*given, **more))
    client, frame = client_of(operator), report(drone)
    url, upload = f"/api/v1/frames/{frame.id}/picture?thumbnail=true", Upload.objects.filter(id=frame.upload_id)
    assert client.get(url).content == client.get(url).content
    assert opened == [1]

    upload.update(file=queued(drone, jpeg((30, 20))).file)
    assert Image.open(BytesIO(client.get(url).content)).size == (30, 20)
    upload.update(file="")
    assert client.get(url).status_code == 404


def test_a_shared_status_lasts_until_an_event_or_half_a_second(client_of, drone, operator, monkeypatch):
    monkeypatch.setattr(console, "time", clock := SimpleNamespace(monotonic=lambda: 0))
    client = client_of(operator)

    def state(**query):
        return client.get("/api/v1/status", query).json()["drones"][0]["state"]

    assert state(shared=True) == ""
    Drone.objects.update(state="flying")
    assert (state(shared=True), state()) == ("", "flying")
    clock.monotonic = lambda: 0.5
    assert state(shared=True) == "flying"
    client.post(f"/api/v1/drones/{drone.id}/landed")
    assert state(shared=True) == "landed"


def test_those_who_ask_at_once_share_one_attempt_and_its_failure_is_not_kept():
    memo, attempts, asked, go = Memo(1), [], [], threading.Event()

    class Key:
        def __hash__(self):
            asked.append(threading.get_ident())
            return 0

    def fail():
        attempts.append(go.wait())
        raise OSError("away")

    with ThreadPoolExecutor(5) as consoles:
        key = Key()
        answers = [consoles.submit(memo.get, key, fail) for _ in range(5)]
        wait_for(lambda: len(set(asked)) == 5)
        go.set()
    assert ([str(each.exception()) for each in answers], len(attempts)) == (["away"] * 5, 1)
    assert [memo.get(key, lambda: b"back"), memo.get(key, fail)] == [b"back"] * 2

    memo.get("another", bytes)
    with pytest.raises(OSError, match="away"):
        memo.get(key, fail)
