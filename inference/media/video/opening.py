"""A video file, recognised by its content, becomes a Source."""

import os
from pathlib import Path
from typing import BinaryIO

from inference.media.errors import UnreadableMedia
from inference.media.video.boxes import read_layout
from inference.media.video.container import HEAD_BYTES, TS_SYNC, ts_packet_size, video_format
from inference.media.video.demuxed import Demuxed
from inference.media.video.salvaged import Salvaged
from inference.media.video.source import Source


def open_source(path: Path, max_pixels: int) -> Source:
    try:
        with path.open("rb") as file:
            if not (head := file.read(HEAD_BYTES)):
                raise UnreadableMedia("The file is empty.")
            if not (kind := video_format(head)):
                raise UnreadableMedia("The file is not a video: expected MP4, MOV or TS.")
            if kind == "TS":
                return Demuxed(path, kind, _ends_mid_packet(file, head), max_pixels)
            layout = read_layout(file)
        if layout.has_index:
            return Demuxed(path, kind, layout.lost_fragments, max_pixels)
        return Salvaged(path, layout.media_start, max_pixels)
    except OSError as error:
        raise UnreadableMedia(f"The file cannot be read: {error.strerror}.") from error


def _ends_mid_packet(file: BinaryIO, head: bytes) -> bool:
    size = ts_packet_size(head) or 188
    file.seek(-2 * size, os.SEEK_END)
    return set(file.read()[size - 188 :: size]) != {TS_SYNC}
