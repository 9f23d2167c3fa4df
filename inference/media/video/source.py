"""Coded pictures from a file, whether a demuxer found them or they were salvaged."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Protocol, cast

import av
from av.video.codeccontext import VideoCodecContext

from inference.media.video.damage import Damage


@dataclass(frozen=True, eq=False)
class Coded:
    packet: "av.Packet[Any]"
    at_s: float  # when it is shown
    floor_s: float  # nothing later in the file is shown before this
    duration_s: float


@dataclass(frozen=True)
class Codec:
    name: str
    extradata: bytes | None
    max_pixels: int

    def new_decoder(self) -> VideoCodecContext:
        decoder = cast(VideoCodecContext, av.CodecContext.create(self.name, "r"))
        decoder.extradata = self.extradata
        decoder.thread_count = 1  # a core to an analyser
        # H.264 patches a damaged picture and marks it. H.265 says nothing, unless it is told to give up.
        decoder.options = {"max_pixels": str(self.max_pixels), "err_detect": "explode" if self.name == "hevc" else "0"}
        return decoder


class Source(Protocol):
    codec: Codec
    cut_off: bool
    caveat: str
    created_at: datetime | None
    has_subtitles: bool
    rotation: int  # degrees anticlockwise
    pixel_aspect: float

    @property
    def duration_s(self) -> float: ...

    def read(self, from_s: float, damage: Damage) -> Iterator[Coded]:
        """In decoding order, from a keyframe at or before `from_s`."""

    def close(self) -> None: ...


class FileVersion(NamedTuple):
    """The key for what is worked out once for a file, and wanted again for each of its parts."""

    path: Path
    size: int
    changed_ns: int

    @classmethod
    def of(cls, path: Path) -> "FileVersion":
        status = path.stat()
        return cls(path, status.st_size, status.st_ctime_ns)
