"""A decoded picture: its pixels at any size, and whether it shows the same place as another."""

from fractions import Fraction
from functools import cached_property

import av
import cv2
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter

from inference.media.decoding import Pixels

GLANCE_WH = (60, 36)
NOISE = 6  # levels
UNLIKE = 0.6  # of the contrast


def pixel_aspect(stated: Fraction | None) -> float:
    return min(max(float(stated or 1), 0.5), 2)


def to_pixels(frame: av.VideoFrame, size_wh: tuple[int, int], scaler: VideoReformatter | None = None) -> Pixels:
    scaled = (scaler or VideoReformatter()).reformat(
        frame, *size_wh, "rgb24", interpolation=Interpolation.AREA, src_color_range=frame.color_range, threads=1
    )
    return np.ascontiguousarray(scaled.to_ndarray(), np.uint8)


class View:
    def __init__(self, at_s: float, frame: av.VideoFrame, scaler: VideoReformatter) -> None:
        self.at_s = at_s
        self.frame = frame
        self._scaler = scaler

    @cached_property
    def glance(self) -> Pixels:
        return np.asarray(cv2.blur(to_pixels(self.frame, GLANCE_WH, self._scaler), (2, 2)))

    def differs_from(self, other: "View") -> bool:
        """Its middle is nowhere in the other. A drift of up to a third of the picture shows too little that is new."""
        width, height = GLANCE_WH
        middle = self.glance[height // 3 : -height // 3, width // 3 : -width // 3]
        least_squares = max(float(cv2.matchTemplate(other.glance, middle, cv2.TM_SQDIFF).min()), 0)
        contrast = float(middle.std(axis=(0, 1)).mean())
        return bool(np.sqrt(least_squares / middle.size) > max(NOISE, UNLIKE * contrast))
