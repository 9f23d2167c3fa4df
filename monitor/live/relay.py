"""Without Redis, a worker cannot reach the web process's channel layer, so the web process tails the log into it."""

import asyncio
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from django.db import DatabaseError, close_old_connections

from monitor.live import log

logger = logging.getLogger(__name__)

POLL_S = 0.015


class Relay:
    """One for the process, running only while a console is connected."""

    def __init__(self) -> None:
        self._listeners = 0
        self._task: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1)  # of its own, so that one connection stays open between polls

    @contextmanager
    def running(self, head: int) -> Iterator[None]:
        self._listeners += 1
        self._task = self._task or asyncio.create_task(self._tail(head))
        try:
            yield
        finally:
            self._listeners -= 1
            if not self._listeners:
                self._task.cancel()
                self._task = None

    async def _tail(self, seq: int) -> None:
        loop = asyncio.get_running_loop()
        while True:
            try:
                if events := await loop.run_in_executor(self._thread, log.after, seq):
                    seq = events[-1]["seq"]
                    await log.broadcast(events)
                await asyncio.sleep(POLL_S)
            except DatabaseError:
                logger.exception("Could not read the event log")
                await loop.run_in_executor(self._thread, close_old_connections)
                await asyncio.sleep(1)


relay = Relay()
