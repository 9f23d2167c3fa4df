"""The ordered log of everything that a console must not miss.

An event is written in the transaction that makes the change. One lock covers the change and the numbering, so
sequence order is commit order, and a reader that has seen N has seen everything before N. Only a restore leaves a gap.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.conf import settings
from django.db import connection, transaction

from monitor.live.models import Event

GROUP = "consoles"
LOCK_KEY = int.from_bytes(b"ember")
PAGE = 200
LONGEST_STALL = "20s"  # or a writer that froze, or whose machine vanished, would hold up every alert for hours


@contextmanager
def locked() -> Iterator[None]:
    """A transaction that no other writer of the log runs beside. SQLite's immediate transactions already are."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute(
                    "SELECT pg_advisory_xact_lock(%s), set_config('idle_in_transaction_session_timeout', %s, true)",
                    [LOCK_KEY, LONGEST_STALL],
                )
        yield


def append(event_type: str, **payload: Any) -> None:
    """Call inside `locked()`."""
    assert connection.in_atomic_block
    seq = Event.objects.create(seq=head() + 1, type=event_type, payload=payload).seq
    if settings.REDIS_URL:  # the in-memory layer cannot be reached from here; see relay.py
        transaction.on_commit(lambda: async_to_sync(broadcast)(after(seq - 1, limit=1)), robust=True)


def head() -> int:
    return Event.objects.order_by("-seq").values_list("seq", flat=True).first() or 0


def after(seq: int, limit: int = PAGE) -> list[dict[str, Any]]:
    return [event.as_json() for event in Event.objects.filter(seq__gt=seq).order_by("seq")[:limit]]


async def broadcast(events: list[dict[str, Any]]) -> None:
    await get_channel_layer().group_send(GROUP, {"type": "log.grew", "events": encoded(events)})


def encoded(events: list[dict[str, Any]]) -> list[tuple[int, str]]:
    """Once for all consoles: the layer would copy, and each socket encode, every corner of an outline."""
    return [(event["seq"], json.dumps(event)) for event in events]
