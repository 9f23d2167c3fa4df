"""An MP4, MOV or TS file, recognised by its content, becomes a Frame or a few for each second."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property
from pathlib import Path
from typing import Self

import simplejpeg  # type: ignore[import-untyped]
from av.video.reformatter import VideoReformatter

from inference.media.decoding import Pixels, shrunk, upright
from inference.media.errors import UnreadableMedia
from inference.media.frame import WORKING_SIDE, Frame, Modality
from inference.media.header import MAX_PIXELS
from inference.media.metadata import Overrides
from inference.media.metadata.clock import in_zone
from inference.media.telemetry.track import Track
from inference.media.thermal import Hints, from_picture
from inference.media.video.container import Survey, timecode
from inference.media.video.damage import Damage
from inference.media.video.describing import Describer
from inference.media.video.opening import open_source
from inference.media.video.sampling import sampled_views
from inference.media.video.sidecar import read_track
from inference.media.video.view import View, to_pixels

NO_PICTURE = "The video is truncated or corrupt: no picture in it can be decoded."
LONGEST_S = 48 * 3600
JUST_AFTER_S = 5e-7  # times are whole microseconds
_EXIF_ORIENTATIONS = {90: 8, 180: 3, 270: 6}  # by degrees anticlockwise


@dataclass(frozen=True)
class Sample:
    at_s: float
    frame: Frame
    resume_s: float
    """Sampling from here gives exactly the samples after this one."""

    def jpeg(self) -> bytes:
        return bytes(simplejpeg.encode_jpeg(self.frame.full(), quality=90, colorsubsampling="420"))


class Clip:
    """For one thread, and one run of `samples`, at a time. A capture time in `overrides` is that of the start."""

    def __init__(
        self,
        path: Path,
        sidecar: Path | None = None,
        overrides: Overrides | None = None,
        zone: tzinfo | None = None,
        modality: Modality | None = None,
        max_pixels: int = MAX_PIXELS,
    ) -> None:
        self._path, self._sidecar, self._zone, self._modality = path, sidecar, zone, modality
        self._given = overrides or Overrides()
        self._damage = Damage()
        self._scaler = VideoReformatter()
        self._source = open_source(path, max_pixels)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._source.close()

    @property
    def damage(self) -> str:
        """Where the sampling so far met pictures that were missing or spoilt, if anywhere."""
        return str(self._damage)

    def survey(self) -> Survey:
        duration_s = self._source.duration_s
        if duration_s > LONGEST_S:
            raise UnreadableMedia(f"The video's times are corrupt: they span {duration_s / 3600:.0f} hours.")
        if next(sampled_views(self._source, 0, math.inf, Damage()), None) is None:
            raise UnreadableMedia(NO_PICTURE)
        track, sidecar_problem = self._telemetry
        sentences = [
            f"The recording is cut off at {timecode(duration_s)}." if self._source.cut_off else "",
            self._source.caveat,
            sidecar_problem,
            "" if self._given.fix else _without_position(track, duration_s),
        ]
        return Survey(duration_s, " ".join(filter(None, sentences)))

    def samples(self, start_s: float = 0, end_s: float = math.inf) -> Iterator[Sample]:
        """Those from `start_s` up to, but not at, `end_s`."""
        if start_s >= end_s:
            return
        describer = Describer(self._telemetry[0], self._given, self._zone, self._source.created_at)
        view = None
        for view in sampled_views(self._source, start_s, end_s, self._damage):
            yield Sample(view.at_s, self._frame(view, describer), view.at_s + JUST_AFTER_S)
        if view is None and start_s <= 0 and end_s == math.inf:
            raise UnreadableMedia(NO_PICTURE)

    @cached_property
    def _telemetry(self) -> tuple[Track, str]:
        given_start = in_zone(self._given.captured_at, self._zone) if self._given.captured_at else None
        return read_track(self._path, self._source, self._sidecar, given_start or self._source.created_at)

    def _frame(self, view: View, describer: Describer) -> Frame:
        width, height = round(view.frame.width * self._source.pixel_aspect), view.frame.height
        orientation = _EXIF_ORIENTATIONS.get(self._source.rotation % 360, 1)

        def decode(long_side: int, scaler: VideoReformatter | None = None) -> Pixels:
            """At the scales of a JPEG, so that the models see a frame as they would the same still."""
            return upright(to_pixels(view.frame, shrunk((width, height), long_side), scaler), orientation)

        pixels = decode(WORKING_SIDE, self._scaler)
        size_wh = (height, width) if orientation >= 5 else (width, height)
        hints = Hints(declared=self._modality == Modality.THERMAL)
        thermal = None if self._modality == Modality.RGB else from_picture(pixels, hints)
        return Frame(describer.metadata(view.at_s, size_wh), size_wh, pixels, thermal, decode)


def _without_position(track: Track, duration_s: float) -> str:
    seconds = math.ceil(duration_s)
    unplaced = sum(not track.has_position(second) for second in range(seconds))
    if unplaced == seconds:
        return "No position was recorded with the video, so what is found in it cannot be put on the map."
    return f"The telemetry gives no position for {unplaced} of the video's {seconds} seconds." if unplaced > 1 else ""
