"""Where a drone was over time, from the subtitles beside a video or from a flight log."""

import unicodedata
from pathlib import Path

from inference.media.errors import UnreadableMedia
from inference.media.telemetry.alignment import Telemetry
from inference.media.telemetry.fix import Fix
from inference.media.telemetry.flight_log import looks_like_flight_log, read_flight_log
from inference.media.telemetry.subtitles import looks_like_subtitles, read_subtitles

__all__ = ["Fix", "looks_like_telemetry", "open_telemetry", "read_telemetry"]

HEAD_BYTES = 16_384


def looks_like_telemetry(head: bytes) -> bool:
    """`head` is the start of a file; 4 kB is enough."""
    text = _text(head[:HEAD_BYTES])
    return "\0" not in text[:64] and (looks_like_subtitles(text) or looks_like_flight_log(text))


def read_telemetry(path: Path) -> list[Fix]:
    """A Fix for each cue or row, also for those from before the drone had a position."""
    return open_telemetry(path).fixes


def open_telemetry(path: Path, step_s: float = 0) -> Telemetry:
    """Subtitles may have a cue for every frame. `step_s` thins them before they are parsed."""
    try:
        text = _text(path.read_bytes())
    except OSError as error:
        raise UnreadableMedia(f"The file cannot be read: {error.strerror}.") from error
    if not text.strip():
        raise UnreadableMedia("The file is empty.")
    if looks_like_subtitles(text[:HEAD_BYTES]):
        return Telemetry(read_subtitles(text, step_s), is_flight_log=False)
    return Telemetry(read_flight_log(text), is_flight_log=True)


def _text(data: bytes) -> str:
    return unicodedata.normalize("NFKC", data.decode("utf-8-sig", errors="replace"))
