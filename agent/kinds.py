"""What a file is, and whether the camera has finished it."""

from enum import Enum, auto
from io import BytesIO

from agent.files import File
from inference.media.header import SIGNATURES, still_format
from inference.media.names import PREVIEW_SUFFIXES, SIDECAR_SUFFIXES, STILL_SUFFIXES, THUMBNAIL_SUFFIXES, VIDEO_SUFFIXES
from inference.media.video.container import video_format

SIDE_SUFFIXES = {*SIDECAR_SUFFIXES, *THUMBNAIL_SUFFIXES, *PREVIEW_SUFFIXES}
TEMPORARY_SUFFIXES = {".tmp", ".part", ".partial", ".filepart", ".crdownload"}
HEAD_BYTES = 4096
START_OF_SCAN, END_OF_IMAGE = b"\xff\xda", b"\xff\xd9"


class Kind(Enum):
    STILL = auto()
    VIDEO = auto()
    SIDE_FILE = auto()
    OTHER = auto()


def kind_of(file: File) -> Kind:
    """By name, or by content where the name does not say: some apps save photos with no suffix."""
    suffix = file.path.suffix.lower()
    if suffix in SIDE_SUFFIXES | TEMPORARY_SUFFIXES:
        return Kind.SIDE_FILE
    if suffix in STILL_SUFFIXES | VIDEO_SUFFIXES:
        return Kind.STILL if suffix in STILL_SUFFIXES else Kind.VIDEO
    head = file.read(0, HEAD_BYTES)
    if still_format(head):
        return Kind.STILL
    return Kind.VIDEO if video_format(head) else Kind.OTHER


def looks_complete(still: bytes) -> bool:
    """False only where the format has an end marker, and it is missing."""
    if still.startswith(SIGNATURES["PNG"]):
        return b"IEND\xaeB`\x82" in still
    if not still.startswith(SIGNATURES["JPEG"]):
        return len(still) >= 12
    # The EXIF thumbnail has an end marker of its own, so the search starts after the header's segments.
    header = BytesIO(still)
    header.seek(2)
    while (marker := header.read(2)).startswith(b"\xff") and marker != START_OF_SCAN:
        header.seek(-1 if marker == b"\xff\xff" else max(int.from_bytes(header.read(2)) - 2, 0), 1)
    return still.find(END_OF_IMAGE, header.tell()) >= 0
