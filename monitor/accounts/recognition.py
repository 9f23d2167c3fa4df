"""Whose share a connection counts against, and how much it may send. This grants nothing: every view checks afresh."""

import asyncio
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from django.conf import settings
from django.http import parse_cookie

from monitor.accounts.auth import principal_of, request_from
from monitor.accounts.models import Principal, key_of
from monitor.accounts.shares import KNOWN_TURNS, REQUESTS, STRANGERS, STRANGERS_TURNS, Caller, Shares
from monitor.accounts.threads import in_thread

RECHECK_S = 10
MOST_REMEMBERED = 10_000


class Known(NamedTuple):
    principal: Principal
    checked_at: float


class Recognition:
    """A credential that has worked before is not counted among the strangers, so their floods cannot shut it out."""

    def __init__(self, shares: Shares) -> None:
        self._shares = shares
        self._known: dict[str, Known] = {}
        self._callers: dict[str, Caller] = {}
        self._strangers_turns = asyncio.Semaphore(STRANGERS_TURNS)

    async def principal(self, scope: Mapping[str, Any]) -> Principal | None:
        if not (credential := _credential(dict(scope["headers"]))):
            return None
        known = self._known.get(credential)
        if known and time.monotonic() - known.checked_at < RECHECK_S:
            return known.principal
        caller = self.caller(scope, known.principal if known else None)
        with self._shares.taking(REQUESTS if known else STRANGERS, caller):
            principal = await in_thread(caller.turns, principal_of, request_from(scope))
        self._known.pop(credential, None)
        if principal:
            self._known[credential] = Known(principal, time.monotonic())
        if len(self._known) > MOST_REMEMBERED:
            del self._known[next(iter(self._known))]
        return principal

    def caller(self, scope: Mapping[str, Any], principal: Principal | None) -> Caller:
        if not principal:
            return Caller((scope.get("client") or [""])[0], self._strangers_turns, self._strangers_turns)
        if (name := key_of(principal)) not in self._callers:
            self._callers[name] = Caller(name, asyncio.Semaphore(KNOWN_TURNS), asyncio.Semaphore(KNOWN_TURNS))
        return self._callers[name]


def _credential(headers: Mapping[bytes, bytes]) -> str:
    session = parse_cookie(headers.get(b"cookie", b"").decode("latin-1")).get(settings.SESSION_COOKIE_NAME, "")
    token = headers.get(b"authorization", b"").decode("latin-1")
    return f"{token}\n{session}".strip()
