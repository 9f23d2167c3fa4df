"""The one place where an uploaded file meets FFmpeg's demuxers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Discard, Disposition, Stream
from av.video.stream import VideoStream

from inference.media.errors import UnreadableMedia
from inference.media.header import MAX_PIXELS

_NOT_THE_FILM = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image


@contextmanager
def demuxer(path: Path, kind: str) -> Iterator[InputContainer]:
    """FFmpeg gets an open file, a named demuxer and no protocols, so no content can send it anywhere else."""
    options = {"protocol_whitelist": "none", "enable_drefs": "0", "max_pixels": str(MAX_PIXELS), "threads": "1"}
    with path.open("rb") as file:
        try:
            container = av.open(file, "r", "mpegts" if kind == "TS" else "mov", options, metadata_errors="replace")
        except (av.FFmpegError, OSError) as error:
            raise UnreadableMedia(f"The {kind} file is truncated, corrupt or of an unsupported kind.") from error
        with container:
            yield container


def main_picture(container: InputContainer) -> VideoStream:
    """Cameras add cover art and a small preview."""
    films = [stream for stream in container.streams.video if not stream.disposition & _NOT_THE_FILM]
    if not films:
        raise UnreadableMedia("The file holds no video track.")
    if not (films := [stream for stream in films if stream.codec_context]):
        raise UnreadableMedia("The video's codec is not supported: expected H.264 or H.265.")
    return max(films, key=lambda stream: (stream.frames != 1, stream.width * stream.height))


def read_only(container: InputContainer, wanted: Stream) -> None:
    for stream in container.streams:
        stream.discard = Discard.default if stream.index == wanted.index else Discard.all
