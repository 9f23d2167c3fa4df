"""A module for each kind of destination, with `check(destination)` for the form and `send(delivery)`."""

import re
from typing import Protocol
from urllib.parse import unquote

from django.db import connection

from monitor.dispatch.formats.text import one_line
from monitor.dispatch.models import Delivery, Destination
from monitor.dispatch.transports import services, tak, webhook
from monitor.dispatch.transports.errors import DeliveryError


class Transport(Protocol):
    def check(self, destination: Destination) -> None:
        """Raises a ValidationError that names the field, and never repeats its value."""

    def send(self, delivery: Delivery) -> None: ...


TRANSPORTS: dict[str, Transport] = {
    Destination.Kind.APPRISE: services,
    Destination.Kind.WEBHOOK: webhook,
    Destination.Kind.TAK: tak,
}


def send(delivery: Delivery) -> None:
    """Raises DeliveryError alone, with no part of the address in it, whatever a library had to say."""
    destination = delivery.destination
    connection.close()  # destinations that hang must not use up the pool
    try:
        TRANSPORTS[destination.kind].send(delivery)
    except Exception as error:  # noqa: BLE001
        reason = str(error) if isinstance(error, DeliveryError) else f"{type(error).__name__}: {error}"
        raise DeliveryError(one_line(_without(destination.url, reason))[:500]) from None


def _without(url: str, text: str) -> str:
    """Any part of an address may be the secret: for some services it is the host."""
    rest = url.partition("://")[2]
    parts = {
        part for form in (rest, unquote(rest)) for part in re.split(r"[?&][\w-]+=|[/:@?&,]", form) if len(part) > 2
    }
    for part in sorted(parts, key=len, reverse=True):
        text = re.sub(re.escape(part), "…", text, flags=re.IGNORECASE)
    return text
