"""Too much of everything, at a real server whose peak memory is watched."""

import asyncio
import re
import select
import socket
import struct
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from agent.server import Server
from monitor.accounts.shares import SOCKETS, STRANGERS, UPLOADS
from tests.apps.scenes import jpeg
from tests.people import enrolled
from tests.site import PATIENCE_S, wait_for

MEMORY_CAP_MB = 700
FLOODERS = [f"drone-{number}" for number in range(UPLOADS.together // UPLOADS.each)]


@pytest.fixture(scope="module")
def people(site):
    return enrolled(site, "drone", "viewer", "operator", *FLOODERS)


@pytest.fixture(autouse=True)
def _survives(site, people):
    site.upload(jpeg(), people["drone"].token)
    yield
    wait_for(lambda: upload(site, people["drone"]).status_code == 202, "the flood to drain")
    peak_mb = int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{site.process.pid}/status").read_text())[1]) / 1000
    print(f"Peak memory: {peak_mb:.0f} MB")
    assert peak_mb < MEMORY_CAP_MB
    assert "Traceback" not in site.log


@pytest.fixture
def hold(site):
    """Begins requests and never ends them. Returns once as many as `refused` have had their answer, and gives those."""

    def hold(path, tokens, length, sent=b"", refused=1):
        links = []
        for token in tokens:
            links.append(link := stack.enter_context(socket.create_connection(site.address, PATIENCE_S)))
            head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {length}\r\n"
            link.sendall(f"{head}Authorization: Bearer {token}\r\n\r\n".encode() + sent)
        wait_for(lambda: len(select.select(links, [], [], 0)[0]) >= refused, "the refusals")
        return [link.recv(1000) for link in select.select(links, [], [], 0)[0]]

    with ExitStack() as stack:
        hold.release = stack.close
        yield hold


def upload(site, who, content=None):
    return site.request("POST", "uploads", who.token, files={"file": ("a.jpg", content or jpeg() + bytes(200_000))})


def is_told_to_wait(answer, status):
    return answer.startswith(b"HTTP/1.1 %d" % status) and b"retry-after: 1" in answer


def test_strangers_who_never_finish_shut_out_no_drone_or_console_at_the_same_address(site, people, hold):
    site.request("GET", "status", people["viewer"].token).raise_for_status()
    answers = hold("/login/", [f"guess{number}" for number in range(300)], 50_000, refused=300 - STRANGERS.each)
    assert all(is_told_to_wait(answer, 429) for answer in answers)
    assert upload(site, people["drone"]).status_code == 202
    with site.socket(headers=people["viewer"].bearer):
        assert site.request("GET", "status", people["viewer"].token).status_code == 200


def test_a_drone_that_floods_is_told_to_wait_and_no_other_is(site, people, hold):
    answers = hold("/api/v1/uploads", [people["drone-0"].token] * 50, 10**8, refused=50 - UPLOADS.each)
    assert all(is_told_to_wait(answer, 429) for answer in answers)
    assert (upload(site, people["drone-0"]).status_code, upload(site, people["drone"]).status_code) == (429, 202)


def test_a_full_server_still_takes_a_quiet_drones_frame_and_the_agent_waits_as_it_asks(site, people, hold):
    tokens = [people[name].token for name in FLOODERS for _ in range(UPLOADS.each)]
    hold("/api/v1/uploads", [*tokens, tokens[0]], 10**8, bytes(2_500_000))
    answers = hold("/api/v1/uploads", [people["operator"].token] * (UPLOADS.assured + 1), 10**8)
    assert is_told_to_wait(answers[0], 503)
    assert upload(site, people["drone"]).status_code == 202
    tried_at = []

    async def send():
        server, file = Server(site.url, people["operator"].token), {"file": ("a.jpg", jpeg() + bytes(200_000))}

        async def attempt():
            if tried_at:
                hold.release()
            tried_at.append(time.monotonic())
            return await server.request("POST", "uploads", files=file)

        return await server.patiently(attempt)

    assert asyncio.run(send()).status_code == 202
    assert tried_at[1] - tried_at[0] >= 1  # its own first pause is half that


def test_every_frame_of_a_burst_is_stored_or_told_to_wait(site, people):
    with ThreadPoolExecutor(60) as pool:
        answers = list(pool.map(lambda _: upload(site, people["drone-1"]), range(100)))
    stored = {answer.json()["id"] for answer in answers if answer.status_code == 202}
    waiting = [answer for answer in answers if answer.status_code == 429 and answer.headers["Retry-After"]]
    assert len(stored) + len(waiting) == 100
    assert len(stored) >= UPLOADS.each


def test_sockets_are_counted_and_may_not_talk_at_length(site, people):
    with ExitStack() as stack:
        first, *_ = [stack.enter_context(site.socket(headers=people["viewer"].bearer)) for _ in range(SOCKETS.each)]
        with pytest.raises(InvalidStatus, match="429"):
            site.socket(headers=people["viewer"].bearer).__enter__()
        stack.enter_context(site.socket(headers=people["operator"].bearer))
        first.send("a" * 2000)
        with pytest.raises(ConnectionClosed, match="1009"):
            first.recv(PATIENCE_S)


def test_a_body_over_its_limit_is_refused_unread(people, hold):
    for token, status in ((people["drone"].token, 413), ("guess", 401)):
        assert hold("/api/v1/uploads", [token], 10**12)[0].startswith(b"HTTP/1.1 %d" % status)


@pytest.mark.parametrize("side", [12_000, 60_000, 2**31 - 1])
def test_a_pixel_bomb_is_refused_by_its_header(site, people, side):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(bytes(10**7))]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    answer = upload(site, people["drone"], b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    assert (answer.status_code, "megapixels" in answer.text) == (422, True)


@pytest.mark.parametrize(
    ("item", "count", "status"),
    [("{}", 6_000_000, 413), ('"%s"' % ("a" * 1000), 25_000, 413), ("{}", 50_000, 422)],
    ids=["many", "long", "wrong"],
)
def test_json_that_would_swell_is_refused_in_few_words(site, people, item, count, status):
    body = f'{{"name": "a", "files": [{",".join([item] * count)}]}}'
    answer = site.request("POST", "cards", people["drone"].token, {"Content-Type": "application/json"}, content=body)
    assert (answer.status_code, len(answer.json()["detail"]) < 2000) == (status, True)


def test_a_form_of_endless_fields_is_refused(site, people):
    answer = site.request("POST", "uploads", people["drone"].token, data={f"a{number}": 1 for number in range(5000)})
    assert (answer.status_code, "number of GET/POST parameters" in answer.json()["detail"]) == (400, True)
