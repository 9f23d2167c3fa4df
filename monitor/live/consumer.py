"""`/ws/live?after=SEQ`: every event after SEQ, in order, once.

The channel layer delivers at most once and forgets its groups, so it only makes events prompt. The log is the truth.
"""

import asyncio
import logging
from contextlib import ExitStack, suppress
from typing import Any
from urllib.parse import urlsplit

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.conf import settings

from monitor.accounts.auth import principal_of, request_from
from monitor.accounts.models import User
from monitor.live import log
from monitor.live.relay import relay

logger = logging.getLogger(__name__)

CHECK_EVERY_S = 3
SIGNED_OUT, OUT_OF_STEP, TRY_AGAIN = 4401, 4409, 4503


class LiveConsumer(AsyncJsonWebsocketConsumer):
    groups = [log.GROUP]

    def __init__(self) -> None:
        self._seq = 0
        self._sending = asyncio.Lock()
        self._while_open = ExitStack()

    async def __call__(self, *args: Any) -> None:
        with self._while_open:
            await super().__call__(*args)

    async def connect(self) -> None:
        after = request_from(self.scope).GET.get("after", "")
        if not await self._may_watch() or (after and not (after.isdecimal() and len(after) < 19)):
            await self.close()
            return
        head = await database_sync_to_async(log.head)()
        self._seq = int(after or head)
        await self.accept()
        if self._seq > head:
            await self.send_json({"seq": head, "type": "reload"}, close=OUT_OF_STEP)
            return
        if not settings.REDIS_URL:
            self._while_open.enter_context(relay.running(head))
        self._while_open.callback(asyncio.create_task(self._keep_watch()).cancel)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        """Consoles only listen."""

    async def dispatch(self, message: dict[str, Any]) -> None:
        """Channels would first visit the database's thread, for each event and each console."""
        await (self.log_grew if message["type"] == "log.grew" else super().dispatch)(message)

    async def log_grew(self, message: dict[str, Any]) -> None:
        first_seq, _ = message["events"][0]
        async with self._sending:
            if first_seq > self._seq + 1:
                await self._catch_up()
            await self._send_new(message["events"])

    async def _keep_watch(self) -> None:
        try:
            while True:
                async with self._sending:
                    await self._catch_up()
                await asyncio.sleep(CHECK_EVERY_S)
                if not await self._may_watch():
                    await self.close(SIGNED_OUT)
                    return
                await self.channel_layer.group_add(log.GROUP, self.channel_name)
        except Exception:
            logger.exception("Closing a console's socket, rather than leaving it deaf")
            await self.close(TRY_AGAIN)

    async def _catch_up(self) -> None:
        while events := await database_sync_to_async(log.after)(self._seq):
            await self._send_new(log.encoded(events))

    async def _send_new(self, events: list[tuple[int, str]]) -> None:
        for seq, text in events:
            if seq > self._seq:
                with suppress(OSError):  # the console has gone, and the server is about to say so
                    await self.send(text)
                self._seq = seq

    @database_sync_to_async  # type: ignore[untyped-decorator]
    def _may_watch(self) -> bool:
        request = request_from(self.scope)
        # Any site can make a browser send its cookie here, but none can make it send a token.
        by_token = request.headers.get("Authorization", "").lower().startswith("bearer ")
        origin = request.headers.get("Origin", "")
        from_our_page = (
            urlsplit(origin).netloc == request.headers.get("Host") or origin in settings.CSRF_TRUSTED_ORIGINS
        )
        return (by_token or from_our_page) and isinstance(principal_of(request), User)
