"""An MP4 whose recorder lost power before it wrote the index. With it went the times, so pictures are counted."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

import av

from inference.media.errors import UnreadableMedia
from inference.media.video.damage import Damage
from inference.media.video.source import Codec, Coded, FileVersion
from inference.media.video.units import Syntax, find_parameters, read_units

ASSUMED_RATE = 30.0
LARGEST_PICTURE_BYTES = 1 << 25
START_CODE = b"\0\0\0\1"
NO_INDEX = (
    "The recording was cut off before its index was written, and does not hold the settings needed to decode it. "
    "Put the card back in the drone and switch it on, which often repairs the file."
)


class Picture(NamedTuple):
    position: int
    data: bytes
    is_keyframe: bool


class Salvaged:
    cut_off = True
    created_at: datetime | None = None
    has_subtitles = False
    rotation = 0
    pixel_aspect = 1.0

    def __init__(self, path: Path, media_start: int | None, max_pixels: int) -> None:
        self._version = FileVersion.of(path)
        with path.open("rb") as file:
            if media_start is None or not (found := find_parameters(file, media_start)):
                raise UnreadableMedia(NO_INDEX)
            self._syntax, self._start = found
            first = next(_pictures(file, *found), Picture(0, b"", False))
        self.codec = Codec(self._syntax.codec, _parameter_sets(first.data, self._syntax), max_pixels)
        stated_rate = self._stated_rate(first)
        self._rate = stated_rate or ASSUMED_RATE
        basis = "" if stated_rate else "an assumed "
        self.caveat = f"Its index is lost, so times are counted at {basis}{self._rate:.4g} frames a second."

    def close(self) -> None:
        """The file is open only while it is read."""

    @property
    def duration_s(self) -> float:
        return _index(self._version, self._syntax, self._start)[0] / self._rate

    def read(self, from_s: float, damage: Damage) -> Iterator[Coded]:
        _, keyframes = _index(self._version, self._syntax, self._start)
        nearest = max(bisect_right(keyframes, from_s * self._rate, key=lambda keyframe: keyframe[0]) - 1, 0)
        first_number, position = keyframes[nearest]
        with self._version.path.open("rb") as file:
            for number, picture in enumerate(_pictures(file, self._syntax, position), first_number):
                packet = av.Packet(picture.data)
                packet.is_keyframe = picture.is_keyframe
                at_s = round(number / self._rate, 6)
                yield Coded(packet, at_s, at_s, 1 / self._rate)

    def _stated_rate(self, first: Picture) -> float | None:
        decoder = self.codec.new_decoder()
        with suppress(av.FFmpegError):
            decoder.decode(av.Packet(first.data))
        return float(decoder.framerate) if 1 <= (decoder.framerate or 0) <= 240 else None


@lru_cache(maxsize=2)
def _index(version: FileVersion, syntax: Syntax, start: int) -> tuple[int, list[tuple[int, int]]]:
    """How many pictures there are, and the number and position of each one that decoding can start at."""
    count, keyframes = 0, [(0, start)]
    with version.path.open("rb") as file:
        for picture in _pictures(file, syntax, start):
            if picture.is_keyframe and count:
                keyframes.append((count, picture.position))
            count += 1
    return count, keyframes


def _pictures(file: BinaryIO, syntax: Syntax, start: int) -> Iterator[Picture]:
    data, has_slice, is_keyframe = bytearray(), False, False
    for position, unit in read_units(file, syntax, start):
        opens_picture = syntax.matches(syntax.picture, unit)
        if has_slice and (opens_picture or syntax.matches(syntax.parameters + b"|" + syntax.preamble, unit)):
            yield Picture(start, bytes(data), is_keyframe)
            start, data, has_slice = position, bytearray(), False
        if opens_picture:
            has_slice, is_keyframe = True, syntax.matches(syntax.keyframe, unit)
        if len(data) < LARGEST_PICTURE_BYTES:
            data += START_CODE + unit
    if has_slice:
        yield Picture(start, bytes(data), is_keyframe)


def _parameter_sets(picture: bytes, syntax: Syntax) -> bytes:
    """Some recorders write them only once, and a part that starts later needs them too."""
    units = picture.split(START_CODE)[1:]
    wanted = syntax.parameters + b"|" + syntax.preamble
    return b"".join(START_CODE + unit for unit in units if syntax.matches(wanted, unit))
