"""Decodes the few pictures that are asked for, and as few others as they depend on.

A keyframe is decoded alone. Any other picture needs those before it, so packets wait undecoded until one is asked for
or a later keyframe makes them needless. Even then, those that nothing refers to are skipped.
"""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import av
from av.video.frame import PictureType

from inference.media.video.damage import Damage
from inference.media.video.source import Codec, Coded

SLOTS_PER_SECOND = 3
LONGEST_REORDER = 64  # packets, after which a picture that has not come out never will
MOST_HELD = 12  # decoded pictures
MOST_WAITING = 1500  # packets
WAIT_S = 4


@dataclass(frozen=True, eq=False)
class Entry:
    number: int  # in decoding order
    at_s: float
    packet: "av.Packet[Any]"

    @property
    def is_keyframe(self) -> bool:
        return self.packet.is_keyframe


class Reel:
    def __init__(self, pictures: Iterator[Coded], codec: Codec, damage: Damage, from_s: int) -> None:
        self._pictures = pictures
        self._damage = damage
        self._from_s = from_s
        self._alone, self._in_turn = codec.new_decoder(), codec.new_decoder()
        self._waiting: deque[Entry] = deque()
        self._times: dict[int, float] = {}  # of the packets inside the decoder
        self._candidates: dict[int, list[Entry]] = {}  # by second
        self._wanted: set[int] = set()
        self._held: dict[int, av.VideoFrame] = {}
        self._read_count, self._last_fed, self._floor_s = 0, -1, -math.inf
        self._keyframes_stand_alone = True
        self._last_keyframe, self._spoilt, self._drained = -1, False, False

    def seconds(self) -> Iterator[list[Entry]]:
        """For each second that has pictures, its candidates in the order shown."""
        while True:
            while self._floor_s < min(self._candidates, default=math.inf) + 1 and self._read():
                pass
            if not self._candidates:
                return
            second = min(self._candidates)
            self._from_s = second + 1
            yield sorted(self._candidates.pop(second), key=lambda entry: entry.at_s)

    def picture(self, entry: Entry) -> av.VideoFrame | None:
        """None where it cannot be decoded."""
        frame = self._held.get(entry.number)
        if frame is None and entry.is_keyframe and self._keyframes_stand_alone:
            frame = self._decode_alone(entry)
        if frame is None:
            frame = self._decode_in_turn(entry)
        if frame is None or frame.is_corrupt:
            self._damage.note(entry.at_s)
        return frame

    def let_go(self, before: Entry) -> None:
        """Nothing shown before this will be asked for again."""
        self._wanted = {number for number in self._wanted if self._times[number] >= before.at_s}
        self._times = {number: at_s for number, at_s in self._times.items() if at_s >= before.at_s - WAIT_S}
        self._held = {number: frame for number, frame in self._held.items() if number in self._wanted}
        restarts = [entry for entry in self._waiting if entry.is_keyframe and entry.at_s <= before.at_s]
        if restarts and self._keyframes_stand_alone and restarts[-1] is not self._waiting[0]:
            self._in_turn.flush_buffers()
            while self._waiting[0] is not restarts[-1]:
                self._waiting.popleft()

    def _read(self) -> bool:
        if (coded := next(self._pictures, None)) is None:
            return False
        second = math.floor(coded.at_s)
        is_candidate = second >= self._from_s and not coded.packet.is_discard and self._is_first_of_its_kind(coded)
        entry = Entry(self._read_count, coded.at_s, coded.packet)
        coded.packet.pts = entry.number  # comes out on the frame, and unlike a time is never missing or repeated
        self._read_count, self._floor_s = entry.number + 1, coded.floor_s
        if entry.is_keyframe and entry.at_s <= self._from_s and not self._wanted:
            self._waiting.clear()
            self._in_turn.flush_buffers()
        self._waiting.append(entry)
        self._times[entry.number] = entry.at_s
        if is_candidate:
            self._candidates.setdefault(second, []).append(entry)
            self._wanted.add(entry.number)
        # Keyframes may be minutes apart, and the way from one to the start of a part must not pile up.
        if len(self._waiting) > MOST_WAITING or (not self._wanted and self._waiting[0].at_s < entry.at_s - WAIT_S):
            self._feed()
        return True

    def _is_first_of_its_kind(self, coded: Coded) -> bool:
        """A second's first keyframe, or the first picture in a slot: it is decoded first because others refer to it."""
        others = self._candidates.get(math.floor(coded.at_s), [])
        if coded.packet.is_keyframe and not any(other.is_keyframe for other in others):
            return True
        return all(int(other.at_s * SLOTS_PER_SECOND) != int(coded.at_s * SLOTS_PER_SECOND) for other in others)

    def _decode_alone(self, entry: Entry) -> av.VideoFrame | None:
        frames = []
        with suppress(av.FFmpegError):
            frames = self._alone.decode(entry.packet) or self._alone.decode(None)
            # Radio links refresh the picture a strip at a time, and call the start of each sweep a keyframe.
            self._keyframes_stand_alone = bool(frames) and frames[0].pict_type == PictureType.I
        self._alone.flush_buffers()
        return frames[0] if frames and self._keyframes_stand_alone else None

    def _decode_in_turn(self, entry: Entry) -> av.VideoFrame | None:
        while entry.number not in self._held and not self._drained:
            if self._last_fed > entry.number + LONGEST_REORDER or len(self._held) > MOST_HELD:
                break
            if not self._waiting:
                self._read()
            self._feed()
        return self._held.get(entry.number)

    def _feed(self) -> None:
        entry = self._waiting.popleft() if self._waiting else None
        self._drained = entry is None
        if entry:
            self._last_fed = entry.number
            self._in_turn.skip_frame = "DEFAULT" if entry.number in self._wanted else "NONREF"
            if entry.is_keyframe:
                self._last_keyframe, self._spoilt = entry.number, False
            self._spoilt |= entry.packet.is_corrupt
        try:
            frames = self._in_turn.decode(entry.packet if entry else None)
        except av.FFmpegError:
            frames, self._spoilt = [], True
        for frame in frames:
            self._collect(frame)
        # Pictures built on a spoilt one decode without complaint, and may show a place that the drone has left.
        if entry and self._spoilt:
            self._damage.note(entry.at_s)

    def _collect(self, frame: av.VideoFrame) -> None:
        if frame.is_corrupt and frame.pts in self._times:
            self._damage.note(self._times[frame.pts])
            self._spoilt |= frame.pts >= self._last_keyframe and frame.pict_type != PictureType.B
        if frame.pts in self._wanted:
            self._held[frame.pts] = frame
