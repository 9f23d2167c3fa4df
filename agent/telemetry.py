"""Spooled position reports to the server, beside whatever file is on its way."""

import asyncio
import time
from typing import Any

from agent.errors import RefusedError
from agent.parcel import Rank
from agent.server import Server
from agent.spool import Spool
from agent.terminal import warn

BATCH = 200
AROUND_FRAME_S = 3
INTERVAL_S = 1
WARN_EVERY_S = 30
NEXT_REPORT_S = 1  # the longest that a frame waits for the report after it, which the server interpolates to


class TelemetrySender:
    def __init__(self, server: Server, spool: Spool) -> None:
        self._server, self._spool = server, spool
        self.sent = 0
        self._warned_at = float("-inf")

    async def send_around(self, moment: float) -> None:
        """What a frame needs for its pose. After an outage, an alert must not wait for the whole track."""
        while moment - AROUND_FRAME_S < self._spool.latest_report_at < moment and time.time() < moment + NEXT_REPORT_S:
            await asyncio.sleep(0.05)
        await self._send(self._spool.telemetry(BATCH, (moment - AROUND_FRAME_S, moment + AROUND_FRAME_S)))

    async def drain(self) -> None:
        while self._spool.telemetry(1):
            await self._server.patiently(lambda: self._send(self._spool.telemetry(BATCH)))

    async def keep_sending(self) -> None:
        while True:
            await self._server.patiently(self._send_newest)
            await asyncio.sleep(INTERVAL_S)

    async def _send_newest(self) -> None:
        waiting = self._spool.next_to_send()
        await self._send(self._spool.telemetry(2 if waiting and waiting.rank == Rank.ALERT else BATCH))

    async def _send(self, reports: dict[float, dict[str, Any]]) -> None:
        if not reports:
            return
        try:
            await self._server.request("POST", "telemetry", json=list(reports.values()))
            self.sent += len(reports)
        except RefusedError as error:
            if len(reports) > 1:  # one impossible report must not cost the others
                items = list(reports.items())
                await self._send(dict(items[: len(items) // 2]))
                await self._send(dict(items[len(items) // 2 :]))
            elif time.monotonic() - self._warned_at > WARN_EVERY_S:
                self._warned_at = time.monotonic()
                warn(f"The server refuses position reports: {error}")
        self._spool.remove_telemetry(reports)
