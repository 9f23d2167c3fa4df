"""H.264 and H.265 units in media data that has lost its index.

Each unit follows its own length, but sound and telemetry lie unmarked between the pictures, so the next unit often has
to be found by how it begins.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

CHUNK_BYTES = 1 << 16
PARAMETERS_WITHIN_BYTES = 1 << 25
_HEAD_BYTES = 8
_LENGTH, _SHORT_LENGTH = rb"\x00[\x00-\x7f]..", rb"\x00\x00\x00[^\x00]"
_NEVER_INSIDE = re.compile(rb"\x00\x00[\x00-\x02]")


@dataclass(frozen=True)
class Syntax:
    """Patterns for the start of a unit."""

    codec: str
    parameters: bytes
    preamble: bytes  # other units that come before a picture
    keyframe: bytes
    picture: bytes  # the first slice of one
    any_unit: bytes

    def matches(self, pattern: bytes, unit: bytes) -> bool:
        return re.match(pattern, unit, re.DOTALL) is not None


H264 = Syntax(
    "h264",
    parameters=rb"[\x27\x47\x67][\x42\x4d\x58\x64\x6e\x7a\xf4]",
    preamble=rb"[\x06\x09\x28\x48\x68]",
    keyframe=rb"[\x25\x45\x65]",
    picture=rb"[\x25\x45\x65][\x88\xb8-\xbf]|[\x01\x21\x41\x61][\x88\x9a\x9b\x9e\x9f\xa8-\xaf\xb8-\xbf\xe0-\xff]",
    any_unit=rb"[\x01\x21\x41\x61\x25\x45\x65\x06\x27\x47\x67\x28\x48\x68\x09\x0c]",
)
H265 = Syntax(
    "hevc",
    parameters=rb"\x40\x01\x0c",
    preamble=rb"[\x42\x44\x46\x4e]\x01",
    keyframe=rb"[\x26\x28\x2a]\x01",
    picture=rb"[\x00\x02\x04\x06\x08\x0a\x0c\x0e\x10\x12\x26\x28\x2a][\x01-\x03][\x80-\xff]",
    any_unit=rb"[\x00\x02\x04\x06\x08\x0a\x0c\x0e\x10\x12\x26\x28\x2a\x40\x42\x44\x46\x4c\x4e\x50][\x01-\x03]",
)


def find_parameters(file: BinaryIO, start: int) -> tuple[Syntax, int] | None:
    """The codec, and where its first parameter set is."""
    for syntax in (H264, H265):
        pattern = _SHORT_LENGTH + syntax.parameters
        for position in _search(file, pattern, start, start + PARAMETERS_WITHIN_BYTES):
            following = position + 4 + int.from_bytes(_read(file, position, 4))
            if syntax.matches(syntax.preamble, _read(file, following + 4, 2)):
                return syntax, position
    return None


def read_units(file: BinaryIO, syntax: Syntax, position: int) -> Iterator[tuple[int, bytes]]:
    """Each whole unit from `position` on, with where it is."""
    size = file.seek(0, os.SEEK_END)
    opening = b"%s(?:%s)|%s(?:%s|%s)" % (_LENGTH, syntax.picture, _SHORT_LENGTH, syntax.parameters, syntax.preamble)
    while True:
        if not (unit := _unit_at(file, syntax, position)):
            found = ((start, _unit_at(file, syntax, start)) for start in _search(file, opening, position + 1, size))
            position, unit = next((each for each in found if each[1]), (size, b""))
        if not unit:
            return
        yield position, unit
        position += 4 + len(unit)


def _unit_at(file: BinaryIO, syntax: Syntax, position: int) -> bytes:
    head = _read(file, position, _HEAD_BYTES)
    if not syntax.matches(_LENGTH + syntax.any_unit, head):
        return b""
    length = int.from_bytes(head[:4])
    unit = _read(file, position + 4, length)
    return unit if 2 <= len(unit) == length and not _NEVER_INSIDE.search(unit) else b""


def _search(file: BinaryIO, pattern: bytes, start: int, stop: int) -> Iterator[int]:
    overlapping = re.compile(b"(?=%s)" % pattern, re.DOTALL)
    for offset in range(start, stop, CHUNK_BYTES):
        if not (chunk := _read(file, offset, CHUNK_BYTES + _HEAD_BYTES)):
            return
        if chunk.strip(b"\0"):  # recorders reserve space by the gigabyte
            yield from (offset + hit.start() for hit in overlapping.finditer(chunk) if hit.start() < CHUNK_BYTES)


def _read(file: BinaryIO, position: int, count: int) -> bytes:
    file.seek(position)
    return file.read(count)
