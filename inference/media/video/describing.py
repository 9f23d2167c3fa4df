"""Where, when and through which lens one moment of a video was taken."""

import math
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo

from inference.media.metadata import Metadata, Overrides
from inference.media.metadata.clock import in_zone
from inference.media.metadata.read import interpret
from inference.media.metadata.tags import Tags
from inference.media.telemetry.track import Track

BAROMETRIC_ALT_M = 30.0  # as for DJI's stills
# The stated focal length is the whole sensor's. Video modes and stabilisers crop it, by an amount that is not recorded.
CROP_ERROR = 0.12


@dataclass(frozen=True)
class Describer:
    track: Track
    given: Overrides  # its capture time is that of the clip's start
    zone: tzinfo | None
    created_at: datetime | None

    def metadata(self, at_s: float, size_wh: tuple[int, int]) -> Metadata:
        focal_35mm, zoom = self.track.lens_at(at_s)
        clock = self.track.clock_at(at_s)
        tags = Tags({"FocalLengthIn35mmFilm": focal_35mm, "DigitalZoomRatio": zoom})
        metadata = interpret(tags, size_wh, self._corrected(self.track.pose_at(at_s)), None)
        camera, pose = metadata.camera, metadata.pose
        if self.given.hfov is None:
            lens = replace(camera.lens, focal_error=math.hypot(camera.lens.focal_error, CROP_ERROR))
            camera = replace(camera, lens=lens)
        if pose and self.given.alt_m is None:
            pose = replace(pose, accuracy=replace(pose.accuracy, alt_m=BAROMETRIC_ALT_M))
        return Metadata(camera, pose, self._captured_at(at_s, clock), clock.replace(tzinfo=None) if clock else None)

    def _corrected(self, recorded: Overrides) -> Overrides:
        given = self.given.model_dump(exclude_none=True, exclude={"captured_at"})
        if not self.given.fix:
            given |= {"lat": recorded.lat, "lon": recorded.lon}
        if self.given.fix or self.given.height_m is not None:  # the recorded altitude would contradict it
            given.setdefault("alt_m", None)
        return recorded.model_copy(update=given)

    def _captured_at(self, at_s: float, clock: datetime | None) -> datetime | None:
        elapsed = timedelta(seconds=at_s)
        if self.given.captured_at and (start := in_zone(self.given.captured_at, self.zone)):
            return start + elapsed
        if clock and (recorded := in_zone(clock, self.zone)):
            return recorded
        return self.created_at + elapsed if self.created_at else None
