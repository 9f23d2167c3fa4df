"""Spools a frame of a live stream each second."""

import asyncio
import time
from datetime import UTC, datetime

from agent.card import Labels
from agent.errors import PushError
from agent.parcel import Parcel, Rank
from agent.spool import Spool
from agent.terminal import say, warn
from inference.stream import StreamReader

FRAME_EVERY_S = 1
TELL_DROPS_EVERY_S = 30


class StreamSource:
    def __init__(self, url: str, listen: bool, spool: Spool, labels: Labels, onboard: bool, limit_bytes: int) -> None:
        try:
            self._reader = StreamReader(url, listen)
        except ValueError as error:
            raise PushError(str(error)) from error
        self._spool, self._labels, self._onboard, self._limit_bytes = spool, labels, onboard, limit_bytes
        self._status = ""
        self._dropped: list[float] = []
        self._told_drops_at = float("-inf")

    async def run(self) -> None:
        self._reader.start()
        try:
            while True:
                await asyncio.gather(asyncio.to_thread(self._take_frame), asyncio.sleep(FRAME_EVERY_S))
                self._tell_status()
                if time.monotonic() - self._told_drops_at > TELL_DROPS_EVERY_S:
                    self._tell_drops()
        finally:
            self._reader.stop()
            self._tell_drops()

    def _take_frame(self) -> None:
        if not (shot := self._reader.newest()):
            return
        at = shot.received_at.timestamp()
        fields = self._labels.as_fields() | {"captured_at": shot.received_at.isoformat()}
        name = f"stream-{shot.received_at:%Y%m%d-%H%M%S}.jpg"
        parcel = Parcel(name, None, len(shot.jpeg), Rank.NEW, -at, at, fields, to_screen=self._onboard)
        self._spool.add_frame(parcel, shot.jpeg)
        self._dropped += self._spool.trim_frames(self._limit_bytes)

    def _tell_status(self) -> None:
        state, reason = self._reader.status()
        if (status := f"Stream: {state}. {reason or ''}".strip()) != self._status:
            self._status = status
            say(status)

    def _tell_drops(self) -> None:
        if not self._dropped:
            return
        first, last = (datetime.fromtimestamp(edge(self._dropped), UTC).astimezone() for edge in (min, max))
        warn(
            f"The spool is full ({self._limit_bytes / 1e6:g} MB; see --spool-mb). "
            f"Frames dropped unsent: {len(self._dropped)}, taken from {first:%X} to {last:%X}."
        )
        self._dropped, self._told_drops_at = [], time.monotonic()
