"""Each caller's share of the web process, so that one who floods it is refused and nobody else is.

Limits are on what is open at once, not on a rate: a drone or a card import that waits for its answers never meets one.
"""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

KNOWN_TURNS, STRANGERS_TURNS = 8, 4


class Quota(NamedTuple):
    what: str
    each: int
    together: int
    assured: int
    """What each may have even past `together`, so that floods by a few cannot hold back another's fire."""


REQUESTS = Quota("requests", 256, 1024, 16)  # over HTTP/2, a page asks for all its pictures at once
UPLOADS = Quota("uploads", 32, 128, 2)  # each may hold 2.5 MB before it spills to disk
SOCKETS = Quota("sockets", 128, 512, 4)
STRANGERS = Quota("requests without a login", 64, 256, 0)


@dataclass(frozen=True, eq=False)
class Caller:
    name: str
    turns: asyncio.Semaphore
    """Held while a thread works for this caller. Strangers share one."""
    storage_turns: asyncio.Semaphore
    """Held instead for work on stored files, so that a silent bucket leaves the caller's other requests moving."""


class BusyError(Exception):
    def __init__(self, status: int, detail: str) -> None:
        super().__init__(f"{detail} Send it again shortly.")
        self.status = status


class Shares:
    def __init__(self) -> None:
        self._each = Counter[tuple[Quota, str]]()
        self._together = Counter[Quota]()

    @contextmanager
    def taking(self, quota: Quota, caller: Caller) -> Iterator[None]:
        key = quota, caller.name
        if self._each[key] >= quota.each:
            raise BusyError(429, f"You have {quota.each} {quota.what} open already.")
        if self._together[quota] >= quota.together and self._each[key] >= quota.assured:
            raise BusyError(503, f"The server has {quota.together} {quota.what} open already.")
        self._each[key] += 1
        self._together[quota] += 1
        try:
            yield
        finally:
            self._together[quota] -= 1
            self._each[key] -= 1
            if not self._each[key]:
                del self._each[key]
