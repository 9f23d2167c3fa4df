"""Django spools a whole request body before any view looks at it. This refuses a body before it is read."""

import errno
import json
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings

from monitor.accounts.auth import principal_of, request_from, why_unauthenticated
from monitor.accounts.models import Role, User

Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

FORM_BYTES = 100_000  # room for any form, and for the multipart wrapping of a file
DISK_FULL = "The server's disk is full. Keep the file and send it again later."


class BodyGate:
    def __init__(self, application: Callable[..., Awaitable[None]]) -> None:
        self._application = application

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        declared = int(headers.get(b"content-length", 0))
        limit = FORM_BYTES
        if declared > limit or b"transfer-encoding" in headers:
            principal = await database_sync_to_async(principal_of)(request_from(scope))
            if principal:
                is_admin = isinstance(principal, User) and principal.role == Role.ADMIN
                is_terrain = is_admin and scope["path"].startswith("/admin/")
                limit += settings.MAX_TERRAIN_BYTES if is_terrain else settings.MAX_STILL_BYTES
            elif declared or scope["path"].startswith("/api/"):
                authorization = headers.get(b"authorization", b"").decode("latin-1")
                return await _refuse(send, 401, why_unauthenticated(authorization))

        too_large = f"The request is over the limit of {(limit - FORM_BYTES or limit) / 1e6:g} MB."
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


async def _refuse(send: Send, status: int, detail: str) -> None:
    body = json.dumps({"detail": detail}).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
