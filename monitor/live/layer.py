"""The Redis channel layer, made to outlast its server. Without it, sockets go on reading the log every few seconds."""

import asyncio
from contextlib import suppress
from typing import Any

from channels_redis.core import RedisChannelLayer
from redis import RedisError

RETRY_S = 1


class ForgivingLayer(RedisChannelLayer):
    async def receive(self, channel: str) -> Any:
        while True:
            with suppress(RedisError):
                return await super().receive(channel)
            await asyncio.sleep(RETRY_S)

    async def group_add(self, group: str, channel: str) -> None:
        with suppress(RedisError):
            await super().group_add(group, channel)

    async def group_discard(self, group: str, channel: str) -> None:
        with suppress(RedisError):
            await super().group_discard(group, channel)

    async def group_send(self, group: str, message: dict[str, Any]) -> None:
        with suppress(RedisError):
            await super().group_send(group, message)
