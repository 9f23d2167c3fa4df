"""Django's ASGI handler, with each request run in one go on a lasting thread.

Django's own starts a thread for each request, which then opens the database anew, and crosses to it for each step of
each middleware. Nothing bounds the number of those threads.
"""

import asyncio
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from typing import Any, TypeVar

from channels.db import database_sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest, HttpResponseBase

from monitor.accounts.shares import UPLOADS

T = TypeVar("T")

SENDING = ("/api/v1/uploads", "/api/v1/resumable/")
FETCHING = re.compile(r"/api/v1/hillshade/.+|.+/(picture|temperatures|file|boxed\.jpg|view)")

_BRIEF = ThreadPoolExecutor(32, "request")
_FETCHES = ThreadPoolExecutor(32, "fetch")
_APART = ThreadPoolExecutor(2 * UPLOADS.together, "transfer")


class Handler(ASGIHandler):
    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        scope = request.scope  # type: ignore[attr-defined]
        if "body" in scope or request.path == "/livez":  # which must answer while the database keeps all waiting
            return await in_thread(None, self.get_response, request, _APART)
        if request.method != "GET" and request.path.startswith(SENDING):
            return await in_thread(scope["caller"].storage_turns, self.get_response, request, _APART)
        if FETCHING.fullmatch(request.path):
            return await in_thread(scope["caller"].storage_turns, self.get_response, request, _FETCHES)
        return await in_thread(scope["caller"].turns, self.get_response, request)


async def in_thread(
    turns: asyncio.Semaphore | None, work: Callable[[Any], T], argument: Any, executor: ThreadPoolExecutor = _BRIEF
) -> T:
    """In one of a caller's turns. Work that lasts as long as a transfer takes none, and holds up nobody."""
    async with turns or nullcontext():
        running: asyncio.Task[T] = asyncio.create_task(
            database_sync_to_async(work, thread_sensitive=False, executor=executor)(argument)
        )
        try:
            return await asyncio.shield(running)
        finally:
            await running  # a caller who hangs up keeps the turn until the thread is free
