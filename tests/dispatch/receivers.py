"""Real servers on loopback. Each holds its port from the start, and refuses connections until it is `up`."""

import asyncio
import email
import email.policy
import json
import socket
import socketserver
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

from aiosmtpd.smtp import SMTP

from tests.dispatch.schemas import valid
from tests.shared import sample


class Receiver(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), None, bind_and_activate=False)
        self.server_bind()
        self.address, self.received, self.is_up = f"127.0.0.1:{self.server_address[1]}", [], False

    def up(self):
        self.server_activate()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        self.is_up = True
        return self

    def __exit__(self, *_):
        if self.is_up:
            self.shutdown()
        self.server_close()


class Mailbox(Receiver):
    kind = "apprise"

    @property
    def url(self):
        return f"mailto://{self.address}?from=watch@example.org&to=duty@example.org"

    def finish_request(self, request, _):
        async def converse():
            ended = asyncio.Event()

            class Session(SMTP):
                def connection_lost(self, error):
                    super().connection_lost(error)
                    ended.set()

            loop = asyncio.get_running_loop()
            await loop.connect_accepted_socket(lambda: Session(self, hostname="localhost"), request.dup())
            await ended.wait()

        asyncio.run(converse())

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.received.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


class Hook(Receiver):
    kind, secret = "webhook", "s3cret-t0ken"

    @property
    def url(self):
        return f"http://{self.address}/{self.secret}"

    def answer(self, payload):
        return 204

    def finish_request(self, request, address):
        _Post(request, address, self)


class _Post(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if (status := self.server.answer(payload := json.loads(body))) < 300:
            self.server.received.append(SimpleNamespace(headers=self.headers, body=body, json=payload))
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


class Tak(Receiver):
    kind, tls = "tak", None

    def __init__(self):
        sample("schemas")  # skips the test here, since the thread that validates cannot
        super().__init__()

    @property
    def url(self):
        return f"{'tls' if self.tls else 'tcp'}://{self.address}"

    def finish_request(self, request, _):
        stream = (
            self.tls.wrap_socket(request.dup(), server_side=True, do_handshake_on_connect=False)
            if self.tls
            else request
        )
        content = b""
        with suppress(OSError):
            while not content.endswith(b"</event>") and (more := stream.recv(1 << 16)):
                content += more
            self.received += [valid("cot", each + b"</event>") for each in content.split(b"</event>") if each]
            stream.shutdown(socket.SHUT_RDWR)
        stream.close()
