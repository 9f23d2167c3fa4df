"""A line of sight from the camera, and where it ends."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inference.geo.earth import Floats
from inference.geo.types import Method

MAX_RANGE_M = 20_000.0
_CANOPY_SIGMA_M = 8.0


@dataclass(frozen=True)
class Ray:
    """A unit direction, and standard deviations in radians."""

    east: float
    north: float
    up: float
    yaw_sigma: float
    tilt_sigma: float
    lens_sigma: float  # this pixel's own error, which the laser beam does not share
    laser_spot: tuple[float, float] | None = None  # metres east and north, if the ground's height was ranged

    @property
    def horizontal(self) -> float:
        return math.hypot(self.east, self.north)

    @property
    def pointing_sigma(self) -> float:
        return math.hypot(self.tilt_sigma, self.lens_sigma)

    @property
    def bearing_deg(self) -> float:
        return math.degrees(math.atan2(self.east, self.north)) % 360

    def height_sigma_m(self, range_m: Floats) -> Floats:
        """How far above or below this line the true ray may pass."""
        reach_m = range_m * self.horizontal
        if self.laser_spot is None:
            return reach_m * self.pointing_sigma
        # A tilt turns ray and beam together, so it counts only away from the spot. So does a spot on a treetop.
        gap_m = np.hypot(range_m * self.east - self.laser_spot[0], range_m * self.north - self.laser_spot[1])
        canopy_m = np.minimum(gap_m / 2, _CANOPY_SIGMA_M)
        return np.hypot(np.hypot(gap_m * self.tilt_sigma, reach_m * self.lens_sigma), canopy_m)


class Hit(NamedTuple):
    method: Method
    range_m: float
    range_sigma_m: float
