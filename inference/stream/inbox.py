"""Packets between the network and the decoder. When the decoder falls behind, they are dropped here."""

import threading
import time
from collections import deque
from typing import Any, NamedTuple

import av

BEHIND_S = 0.4  # skip to a keyframe, if a newer one is waiting
TOO_LATE_S = 1.5  # stop decoding until there is one


class Arrival(NamedTuple):
    packet: "av.Packet[Any]"
    at: float  # on the monotonic clock
    follows_gap: bool = False


class Inbox:
    def __init__(self) -> None:
        self._waiting: deque[Arrival] = deque()
        self._changed = threading.Condition()
        self.shedding = False
        self.ended: str | None = None
        """Why no more will come."""

    def put(self, packet: "av.Packet[Any]", now: float) -> None:
        with self._changed:
            lag_s = now - self._waiting[0].at if self._waiting else 0
            if lag_s > (BEHIND_S if packet.is_keyframe else TOO_LATE_S):
                self._waiting.clear()
                self.shedding = True
            if packet.is_keyframe or not self.shedding:
                self._waiting.append(Arrival(packet, now, follows_gap=self.shedding))
                self.shedding = False
                self._changed.notify()

    def end(self, reason: str) -> None:
        with self._changed:
            self.ended = reason
            self._changed.notify()

    def take(self, patience_s: float) -> Arrival | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self.ended, patience_s)
            return self._waiting.popleft() if self._waiting else None

    def lag_s(self) -> float:
        with self._changed:
            return time.monotonic() - self._waiting[0].at if self._waiting else 0
