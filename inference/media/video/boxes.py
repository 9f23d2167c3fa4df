"""The top-level boxes of an MP4 or MOV file, which show whether its recorder finished it."""

import os
from dataclasses import dataclass
from typing import BinaryIO


@dataclass(frozen=True)
class Layout:
    has_index: bool
    lost_fragments: bool
    media_start: int | None


def read_layout(file: BinaryIO) -> Layout:
    file_size = file.seek(0, os.SEEK_END)
    whole: set[bytes] = set()
    position, media_start, kind = 0, None, b""
    while position < file_size:
        file.seek(position)
        header = file.read(16)
        size, kind = int.from_bytes(header[:4]), header[4:8]
        size = {0: file_size - position, 1: int.from_bytes(header[8:])}.get(size, size)
        if kind == b"mdat" and media_start is None:
            media_start = position + 8
        if not kind.strip().isalnum() or not 8 <= size <= file_size - position:
            break
        whole.add(kind)
        position += size
    unfinished = position < file_size or kind == b"moof"
    return Layout(b"moov" in whole, b"moof" in whole and unfinished, media_start)
