"""What every connection passes first. Django spools a whole request body before any view looks at it, so a body
that is too large, a stranger's, or one too many is refused here, before it is read.
"""

import asyncio
import errno
import json
import logging
from collections.abc import Awaitable, Callable, Iterator, Mapping
from typing import Any

from asgiref.sync import async_to_sync
from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest

from monitor.accounts.auth import why_unauthenticated
from monitor.accounts.models import Principal, Role, User
from monitor.accounts.recognition import Recognition
from monitor.accounts.shares import REQUESTS, SOCKETS, STRANGERS, UPLOADS, BusyError, Quota, Shares

logger = logging.getLogger(__name__)

Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

FORM_BYTES = 100_000  # room for any form, and for the multipart wrapping of a file
RESUMABLE = "/api/v1/resumable/"
STALLED_S = 20
ABANDONED_S = 60  # longer, because a body that is not resumable has to start again
RETRY_AFTER_S = 1
DISK_FULL = "The server's disk is full. Keep the file and send it again later."
DATABASE_AWAY = "The database is unavailable or full. Send the request again later."


class Gate:
    def __init__(self, application: Callable[..., Awaitable[None]]) -> None:
        self._application = application
        self._shares = Shares()
        self._recognition = Recognition(self._shares)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        try:
            try:
                principal = await self._recognition.principal(scope)
            except DatabaseError as error:
                logger.error("The database failed: %s", error)
                return await _refuse(scope, send, 503, DATABASE_AWAY)
            scope = {**scope, "caller": self._recognition.caller(scope, principal)}
            with self._shares.taking(_quota(scope, principal), scope["caller"]):
                await self._admit(scope, receive, send, principal)
        except BusyError as error:
            await _refuse(scope, send, error.status, str(error))

    async def _admit(self, scope: Message, receive: Receive, send: Send, principal: Principal | None) -> None:
        if scope["type"] == "websocket":
            return await self._application(scope, receive, send)
        headers = dict(scope["headers"])
        if scope["path"].startswith(RESUMABLE):
            method = headers.get(b"x-http-method-override", b"").decode("latin-1").upper() or scope["method"]
            streamed = {"body": receive} if principal and method == "PATCH" else {}
            return await self._application({**scope, "method": method, **streamed}, _no_body(), send)

        declared, limit = int(headers.get(b"content-length", 0)), FORM_BYTES + _file_limit(scope["path"], principal)
        if not principal and _is_large(headers) and (declared or scope["path"].startswith("/api/")):
            authorization = headers.get(b"authorization", b"").decode("latin-1")
            return await _refuse(scope, send, 401, why_unauthenticated(authorization))
        if declared > limit:
            return await _refuse(scope, send, 413, _too_large(scope["path"], limit))
        try:
            return await self._application(scope, _limited(scope, receive, send, limit), send)
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
            return await _refuse(scope, send, 507, DISK_FULL)


def _quota(scope: Message, principal: Principal | None) -> Quota:
    if not principal:
        return STRANGERS
    if scope["type"] == "websocket":
        return SOCKETS
    return UPLOADS if _is_large(dict(scope["headers"])) or scope["path"].startswith(RESUMABLE) else REQUESTS


def _is_large(headers: Mapping[bytes, bytes]) -> bool:
    return int(headers.get(b"content-length", 0)) > FORM_BYTES or b"transfer-encoding" in headers


def _file_limit(path: str, principal: Principal | None) -> int:
    if isinstance(principal, User) and principal.role == Role.ADMIN and path.startswith(("/admin/", "/lab/")):
        return int(settings.MAX_LAB_UPLOAD_BYTES if path.startswith("/lab/") else settings.MAX_TERRAIN_BYTES)
    return int(settings.MAX_STILL_BYTES) if principal else 0


def _too_large(path: str, limit: int) -> str:
    advice = f" A longer video must go by {RESUMABLE}." if path == "/api/v1/uploads" else ""
    return f"The request is over the limit of {(limit - FORM_BYTES or limit) / 1e6:g} MB.{advice}"


def _limited(scope: Message, receive: Receive, send: Send, limit: int) -> Receive:
    received, is_whole = 0, False

    async def counted() -> Message:
        nonlocal received, is_whole
        try:
            async with asyncio.timeout(None if is_whole else ABANDONED_S):
                message = await receive()
        except TimeoutError:
            await _refuse(scope, send, 408, f"Nothing of the request arrived for {ABANDONED_S} s. Send it again.")
            return {"type": "http.disconnect"}
        received, is_whole = received + len(message.get("body", b"")), not message.get("more_body")
        if received > limit:
            await _refuse(scope, send, 413, _too_large(scope["path"], limit))
            return {"type": "http.disconnect"}
        return message

    return counted


def streamed_body(request: HttpRequest) -> Iterator[bytes]:
    """Under RESUMABLE, the view reads the body as it arrives. It ends early if the link breaks or stalls."""
    receive: Receive = request.scope["body"]  # type: ignore[attr-defined]

    @async_to_sync
    async def next_message() -> Message:
        try:
            return await asyncio.wait_for(receive(), STALLED_S)
        except TimeoutError:
            return {}

    message: Message = {"more_body": True}
    while message.get("more_body"):
        message = next_message()
        yield message.get("body", b"")


def _no_body() -> Receive:
    messages: asyncio.Queue[Message] = asyncio.Queue()
    messages.put_nowait({"type": "http.request"})
    return messages.get


async def _refuse(scope: Message, send: Send, status: int, detail: str) -> None:
    body = json.dumps({"detail": detail}).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    if status in (429, 503):
        headers.append((b"retry-after", b"%d" % RETRY_AFTER_S))
    if status == 408:
        headers.append((b"connection", b"close"))
    response = "websocket.http.response" if scope["type"] == "websocket" else "http.response"
    await send({"type": f"{response}.start", "status": status, "headers": headers})
    await send({"type": f"{response}.body", "body": body})
