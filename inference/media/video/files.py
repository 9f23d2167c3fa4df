"""Videos in a folder, and what lies beside them. Needs no decoder."""

from pathlib import Path

from inference.media.header import still_format
from inference.media.names import SIDECAR_SUFFIXES, VIDEO_SUFFIXES
from inference.media.video.container import HEAD_BYTES, video_format


def is_video(path: Path) -> bool:
    """By its content; by its name only where it holds no picture either, so that the error speaks of video."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
    except OSError:
        return False
    return video_format(head) is not None or (path.suffix.lower() in VIDEO_SUFFIXES and not still_format(head))


def find_sidecar(video: Path) -> Path | None:
    """The telemetry file with the video's name, in any case."""
    try:
        beside = {path.name.lower(): path for path in video.parent.iterdir() if path.stem.lower() == video.stem.lower()}
    except OSError:
        return None
    return next(filter(None, (beside.get(video.stem.lower() + suffix) for suffix in SIDECAR_SUFFIXES)), None)
