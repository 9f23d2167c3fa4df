"""Connections that never finish, at a server in this process, whose patience is cut short."""

import socket
import threading

import httpx
import pytest
import uvicorn

from monitor.accounts import connections, gate
from tests.site import PATIENCE_S, wait_for

HEAD = b"POST / HTTP/1.1\r\nHost: 127.0.0.1\r\n"


async def count_the_body(scope, receive, send):
    count, message = 0, {"more_body": True}
    while message.get("more_body"):
        if (message := await receive())["type"] == "http.disconnect":
            return
        count += len(message["body"])
    await send({"type": "http.response.start", "status": 200})
    await send({"type": "http.response.body", "body": b"%d" % count})


@pytest.fixture
def address():
    config = uvicorn.Config(gate.Gate(count_the_body), http=connections.BoundedHttp, lifespan="off", log_config=None)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(config)
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        wait_for(lambda: server.started)
        yield listener.getsockname()
        server.should_exit = True
        thread.join()


def test_headers_without_end_are_cut_off_and_a_long_body_is_not(address):
    with socket.create_connection(address, PATIENCE_S) as link, pytest.raises(ConnectionError):
        link.sendall(HEAD + b"Padding: " + b"a" * 50_000_000)
    assert httpx.post("http://{}:{}".format(*address), content=bytes(99_000), trust_env=False).text == "99000"


@pytest.mark.parametrize(
    ("sent", "last_words"), [(b"", b""), (HEAD, b""), (HEAD + b"Content-Length: 9\r\n\r\na", b"HTTP/1.1 408")]
)
def test_a_request_that_stops_short_is_hung_up_on(address, monkeypatch, sent, last_words):
    monkeypatch.setattr(connections, "HEAD_PATIENCE_S", 0.5)
    monkeypatch.setattr(gate, "ABANDONED_S", 0.5)
    with socket.create_connection(address, PATIENCE_S) as link:
        link.sendall(sent)
        assert link.makefile("rb").read()[:12] == last_words
