"""Cursor-on-Target to a TAK server's streaming port, over TCP or TLS."""

import socket
import ssl
import time
from contextlib import ExitStack, suppress
from tempfile import NamedTemporaryFile
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from django.core.exceptions import ValidationError

from monitor.dispatch import cot
from monitor.dispatch.facts import Facts
from monitor.dispatch.models import Delivery, Destination

TIMEOUT_S = 10
LINGER_S = 1


class Address(NamedTuple):
    host: str
    port: int
    certified_name: str | None
    """None without TLS."""
    key_password: str


def check(destination: Destination) -> None:
    if _address(destination.url).certified_name:
        _tls(destination)
    elif destination.tls_authority or destination.tls_identity:
        raise ValidationError({"url": "Certificates need an address that starts with tls://"})


def send(delivery: Delivery) -> None:
    host, port, certified_name, _ = _address(delivery.destination.url)
    with ExitStack() as stack:
        stream = stack.enter_context(socket.create_connection((host, port), TIMEOUT_S))
        if certified_name:
            stream = stack.enter_context(_tls(delivery.destination).wrap_socket(stream, server_hostname=certified_name))
        stream.sendall(b"".join(_events(delivery)))
        _linger(stream)


def _events(delivery: Delivery) -> list[bytes]:
    facts = Facts.from_json(delivery.facts) if delivery.facts else None
    if facts and (marker := cot.marker(facts, delivery.body)):
        return [marker, cot.spot_marker(facts) or b""]
    chat = cot.chat(str(delivery.uid), f"{delivery.title}\n{delivery.body}", facts)
    return [cot.withdrawal(facts), chat] if facts and delivery.kind != Delivery.Kind.ALERT else [chat]


def _linger(stream: socket.socket) -> None:
    """Nothing acknowledges an event, but TLS 1.3 refuses a client's certificate only now, after the handshake.

    Closing on the server's unread greeting would also reset the connection, and could lose the event.
    """
    deadline = time.monotonic() + LINGER_S
    stream.settimeout(LINGER_S)
    with suppress(TimeoutError):
        while stream.recv(1 << 16) and time.monotonic() < deadline:
            pass


def _address(url: str) -> Address:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("tcp", "tls") and parts.hostname and parts.port:
            options = dict(parse_qsl(parts.query))
            name = options.get("name", parts.hostname) if parts.scheme == "tls" else None
            return Address(parts.hostname, parts.port, name, options.get("password", ""))
    raise ValidationError({"url": "A TAK server's address is tls://HOST:8089 or tcp://HOST:8087."})


def _tls(destination: Destination) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cadata=destination.tls_authority or None)
    except (ssl.SSLError, TypeError):  # the second for text that is not ASCII
        raise ValidationError({"tls_authority": "This is not a certificate in PEM form."}) from None
    if destination.tls_identity:
        with NamedTemporaryFile() as file:  # the ssl module reads keys from files only
            file.write(destination.tls_identity.encode())
            file.flush()
            try:
                context.load_cert_chain(file.name, password=_address(destination.url).key_password)
            except ssl.SSLError:
                problem = "This must be a certificate and its key in PEM form, with any password in the address."
                raise ValidationError({"tls_identity": problem}) from None
    return context
