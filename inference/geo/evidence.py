"""Ground fixes and bearings as arrays on one plane, so that both can be weighed the same way."""

import math
from collections.abc import Sequence

import numpy as np

from inference.geo.earth import Floats, Place
from inference.geo.types import RADIAL_SIGMAS_90, SIGMAS_90, Location
from inference.media.metadata import Accuracy


class Evidence:
    """Each location is an error ellipse. A bearing's is centred on the drone, endlessly long, and widens with range."""

    def __init__(self, locations: Sequence[Location], origin: Place) -> None:
        self.is_bearing = np.array([location.lat is None for location in locations])
        self.centres = np.array([origin.offset_to(*_centre(location)) for location in locations])
        azimuth = np.radians([location.bearing_deg or 0 for location in locations])
        # For each location, the unit vectors along and across its bearing.
        self._axes = np.array([[np.sin(azimuth), np.cos(azimuth)], [np.cos(azimuth), -np.sin(azimuth)]]).transpose(
            2, 0, 1
        )
        self._sigmas_m = np.array([_sigmas_m(location) for location in locations])
        errors = np.radians([location.bearing_error_deg or 0 for location in locations])
        self._widening = self.is_bearing * errors / SIGMAS_90

    def information(self, point: Floats) -> Floats:
        """The inverse of each location's covariance, near a point."""
        scaled = self._axes / self.sigmas_at(point)[:, :, None]
        return np.asarray(scaled.transpose(0, 2, 1) @ scaled)

    def misses_m(self, point: Floats) -> Floats:
        """How far a point is from each location, along and across. A bearing is a ray, and misses what is behind it."""
        misses = np.einsum("nij,nj->ni", self._axes, point - self.centres)
        behind = self.is_bearing & (misses[:, 0] < 0)
        misses[behind, 1] = np.hypot(*misses[behind].T)
        misses[self.is_bearing, 0] = 0
        return np.asarray(misses)

    def surprise(self, point: Floats) -> Floats:
        """The same in standard deviations, squared."""
        return np.asarray(((self.misses_m(point) / self.sigmas_at(point)) ** 2).sum(axis=1))

    def sigmas_at(self, point: Floats) -> Floats:
        ahead_m = np.einsum("nj,nj->n", self._axes[:, 0], point - self.centres).clip(min=0)
        return np.column_stack([self._sigmas_m[:, 0], np.hypot(self._sigmas_m[:, 1], self._widening * ahead_m)])


def _centre(location: Location) -> tuple[float, float]:
    if location.lat is None or location.lon is None:
        return location.origin_lat, location.origin_lon
    return location.lat, location.lon


def _sigmas_m(location: Location) -> tuple[float, float]:
    if location.error_m is None:
        return math.inf, Accuracy().position_m
    circular_m = max(location.error_m, 0.1) / RADIAL_SIGMAS_90
    return location.sigma_along_m or circular_m, location.sigma_across_m or circular_m
