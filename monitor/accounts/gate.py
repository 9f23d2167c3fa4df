"""Django spools a whole request body before any view looks at it. This refuses a body before it is read."""

import asyncio
import errno
import json
from collections.abc import Awaitable, Callable, Iterator, Mapping
from typing import Any

from asgiref.sync import async_to_sync
from channels.db import database_sync_to_async
from django.conf import settings
from django.http import HttpRequest

from monitor.accounts.auth import principal_of, request_from, why_unauthenticated
from monitor.accounts.models import Role, User

Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

FORM_BYTES = 100_000  # room for any form, and for the multipart wrapping of a file
RESUMABLE = "/api/v1/resumable/"
STALLED_S = 20
DISK_FULL = "The server's disk is full. Keep the file and send it again later."


class BodyGate:
    def __init__(self, application: Callable[..., Awaitable[None]]) -> None:
        self._application = application

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        if scope["path"].startswith(RESUMABLE):
            method = headers.get(b"x-http-method-override", b"").decode("latin-1").upper() or scope["method"]
            return await self._application({**scope, "method": method, "body": receive}, _no_body(), send)

        declared = int(headers.get(b"content-length", 0))
        limit = FORM_BYTES
        if declared > limit or b"transfer-encoding" in headers:
            principal = await database_sync_to_async(principal_of)(request_from(scope))
            if principal:
                is_admin = isinstance(principal, User) and principal.role == Role.ADMIN
                is_site_file = is_admin and scope["path"].startswith(("/admin/", "/lab/"))
                limit += settings.MAX_TERRAIN_BYTES if is_site_file else settings.MAX_STILL_BYTES
            elif declared or scope["path"].startswith("/api/"):
                authorization = headers.get(b"authorization", b"").decode("latin-1")
                return await _refuse(send, 401, why_unauthenticated(authorization))

        too_large = f"The request is over the limit of {(limit - FORM_BYTES or limit) / 1e6:g} MB."
        if scope["path"] == "/api/v1/uploads":
            too_large += f" A longer video must go by {RESUMABLE}."
        if declared > limit:
            return await _refuse(send, 413, too_large)

        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                await _refuse(send, 413, too_large)
                return {"type": "http.disconnect"}
            return message

        try:
            return await self._application(scope, counted, send)
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
            return await _refuse(send, 507, DISK_FULL)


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


async def _refuse(send: Send, status: int, detail: str) -> None:
    body = json.dumps({"detail": detail}).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
