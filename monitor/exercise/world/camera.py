import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from inference.boxes import Floats

WIDTH, HEIGHT = 1280, 720


@dataclass(frozen=True)
class Camera:
    """A pinhole on a gimbal, so it never rolls. Angles are in degrees, as in the API."""

    east: float
    north: float
    up: float
    yaw: float
    pitch: float
    hfov: float = 66.0

    @property
    def focal_px(self) -> float:
        return WIDTH / 2 / math.tan(math.radians(self.hfov / 2))

    @cached_property
    def axes(self) -> Floats:
        """The picture's right, down and forward, as rows."""
        yaw, pitch = math.radians(self.yaw), math.radians(self.pitch)
        forward = math.sin(yaw) * math.cos(pitch), math.cos(yaw) * math.cos(pitch), math.sin(pitch)
        right = math.cos(yaw), -math.sin(yaw), 0
        return np.array([right, np.cross(forward, right), forward], np.float32)

    def project(self, points: ArrayLike) -> tuple[Floats, Floats, Floats]:
        """Each point's x and y in the picture, and the pixels to a metre there, which is negative behind the camera."""
        right, down, forward = self.axes @ (np.asarray(points) - (self.east, self.north, self.up)).T
        scale = self.focal_px / forward
        return WIDTH / 2 + right * scale, HEIGHT / 2 + down * scale, scale
