"""Empties the spool, one parcel at a time, so that the most urgent has the whole link."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from pathlib import PurePosixPath
from typing import Any

from agent.card import Card, Manifest
from agent.errors import LinkDownError, RefusedError, TryLaterError, UnreadableError
from agent.parcel import Parcel, Rank
from agent.server import Server, backoff_s
from agent.spool import Spool
from agent.telemetry import TelemetrySender
from agent.terminal import warn
from agent.transfer import Transfers

POLL_S = 0.05
LIVE_FOR_S = 30  # an older frame of a stream is backlog, and must not queue on the server ahead of the newest

OnFinished = Callable[[Parcel, Exception | None], Awaitable[None]]


class Sender:
    def __init__(self, server: Server, spool: Spool, telemetry: TelemetrySender) -> None:
        self._server, self._spool, self._telemetry = server, spool, telemetry
        self.transfers = Transfers(server, spool)

    async def drain(self, on_finished: OnFinished) -> None:
        """Returns when the spool is empty. `on_finished` hears of each parcel, with why if it was not taken."""
        outages = 0
        while (parcel := self._spool.next_to_send()) or self._spool.waiting()[0]:
            if not parcel:
                await asyncio.sleep(POLL_S)
                continue
            try:
                await self._attempt(parcel, on_finished)
                outages = 0
            except LinkDownError as error:
                await self._server.wait_out(error, outages)
                outages += 1
            except TryLaterError as error:  # perhaps about this file alone, which must not hold up the others
                self._spool.postpone(parcel, backoff_s(parcel.attempts))
                if parcel.attempts == 2:
                    warn(f"The server cannot take {parcel.name} yet: {error} Trying again.")
                await asyncio.sleep(POLL_S)

    async def _attempt(self, parcel: Parcel, on_finished: OnFinished) -> None:
        delivery = asyncio.create_task(self._deliver(parcel))
        try:
            while not (await asyncio.wait([delivery], timeout=POLL_S))[0]:
                rival = self._spool.next_to_send()
                if rival and rival.rank.interrupts(self._spool.rank_of(parcel)):
                    return
        finally:
            delivery.cancel()
            await asyncio.gather(delivery, return_exceptions=True)
        failure = None
        try:
            delivery.result()
        except (RefusedError, UnreadableError) as error:
            failure = error
        await on_finished(parcel, failure)
        self._spool.remove(parcel)

    async def _deliver(self, parcel: Parcel) -> None:
        await self._telemetry.send_around(parcel.taken_at)
        name, fields = PurePosixPath(parcel.name).name, parcel.fields | _priority(parcel)
        if parcel.file and parcel.is_video and "card_file" not in fields:
            parcel.file.check()
            await self._deliver_as_card(Manifest.of([parcel.file.path]), parcel.fields)
        elif parcel.file:
            await self.transfers.send_file(name, parcel.file, fields)
        elif frame := self._spool.read(parcel):
            await self.transfers.send_bytes(name, frame, fields)

    async def _deliver_as_card(self, manifest: Manifest, fields: dict[str, Any]) -> None:
        """A video with its SRT, which only a card can tie together."""
        card = await Card.post(self._server, manifest, fields)
        for row in sorted(await card.rows("unsent", "unreadable", "skipped"), key=lambda row: not row["is_telemetry"]):
            try:
                if row["outcome"] != "unsent":
                    raise RefusedError(row["reason"])
                await self.transfers.send_file(row["path"], manifest.files[row["path"]], {"card_file": row["id"]})
            except (RefusedError, UnreadableError) as error:
                await card.mark_unreadable(row["id"], str(error))
                if not row["is_telemetry"]:
                    raise
                warn(f"{row['path']} was not taken, so its video goes without it: {error}")


def _priority(parcel: Parcel) -> dict[str, str]:
    stale = parcel.rank == Rank.NEW and not parcel.file and time.time() - parcel.taken_at > LIVE_FOR_S
    is_live = parcel.rank < Rank.BACKLOG and not stale and not parcel.fields.get("archive")
    return {"priority": "live" if is_live else "bulk"}
