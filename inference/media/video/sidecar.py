"""The telemetry that goes with a video: a file beside it, or a subtitle track inside it."""

from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path

import av

from inference.media.errors import UnreadableMedia
from inference.media.telemetry import Fix, open_telemetry
from inference.media.telemetry.alignment import Telemetry, aligned
from inference.media.telemetry.subtitles import Cue, read_cues
from inference.media.telemetry.track import STEP_S, Track
from inference.media.video.demuxing import demuxer, read_only
from inference.media.video.source import FileVersion, Source


def read_track(video: Path, source: Source, sidecar: Path | None, started_at: datetime | None) -> tuple[Track, str]:
    """The track, which may be empty, and what was wrong with the sidecar."""
    problem = ""
    if sidecar:
        try:
            telemetry = _from_file(FileVersion.of(sidecar))
            return Track(aligned(telemetry, source.duration_s, source.cut_off, started_at)), ""
        except OSError as error:
            problem = f"The telemetry file cannot be read: {error.strerror}."
        except UnreadableMedia as error:
            problem = f"The telemetry file was not used. {error}"
    return Track(_embedded(FileVersion.of(video)) if source.has_subtitles else []), problem


@lru_cache(maxsize=2)
def _from_file(version: FileVersion) -> Telemetry:
    return open_telemetry(version.path, STEP_S)


@lru_cache(maxsize=2)
def _embedded(version: FileVersion) -> list[Fix]:
    cues: list[Cue] = []
    with demuxer(version.path, "MP4") as container, suppress(av.FFmpegError):
        stream = next(stream for stream in container.streams.subtitles if stream.name == "mov_text")
        read_only(container, stream)
        for packet in container.demux(stream):
            data = bytes(packet)
            text = data[2 : 2 + int.from_bytes(data[:2])].decode(errors="replace")
            if text and packet.pts is not None and not packet.is_corrupt:
                cues.append((float(packet.pts * packet.time_base), text + "\n"))
    try:
        return read_cues(cues, STEP_S)
    except UnreadableMedia:  # ordinary subtitles
        return []
