"""Metres east and north of a point on WGS84, good to centimetres at a drone's range and anywhere on the globe."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

EARTH_RADIUS_M = 6_378_137.0
_ECCENTRICITY_SQUARED = 6.69437999014e-3


class Place(NamedTuple):
    lat: float
    lon: float

    def moved(self, east_m: ArrayLike, north_m: ArrayLike) -> tuple[Floats, Floats]:
        """The latitudes and longitudes at these offsets."""
        east_radius, north_radius = _radii_m(self.lat)
        east, north = np.asarray(east_m) / east_radius, np.asarray(north_m) / north_radius
        arc = np.hypot(east, north) + 1e-30  # never zero
        up, shrink = np.cos(arc), np.sin(arc) / arc
        sin_lat, cos_lat = math.sin(math.radians(self.lat)), math.cos(math.radians(self.lat))
        x, y, z = up * cos_lat - shrink * north * sin_lat, shrink * east, up * sin_lat + shrink * north * cos_lat
        return np.degrees(np.arctan2(z, np.hypot(x, y))), (self.lon + np.degrees(np.arctan2(y, x)) + 180) % 360 - 180

    def at(self, east_m: float, north_m: float) -> "Place":
        return Place(*map(float, self.moved(east_m, north_m)))

    def offset_to(self, lat: float, lon: float) -> tuple[float, float]:
        """Metres east and north."""
        here, there, turn = math.radians(self.lat), math.radians(lat), math.radians(lon - self.lon)
        east = math.cos(there) * math.sin(turn)
        north = math.cos(here) * math.sin(there) - math.sin(here) * math.cos(there) * math.cos(turn)
        up = math.sin(here) * math.sin(there) + math.cos(here) * math.cos(there) * math.cos(turn)
        arc, azimuth = math.atan2(math.hypot(east, north), up), math.atan2(east, north)
        east_radius, north_radius = _radii_m(self.lat)
        return arc * math.sin(azimuth) * east_radius, arc * math.cos(azimuth) * north_radius


def distance_m(lat1: float, lon1: float, lat2: float, lon2: float) -> float:
    there, back = Place(lat1, lon1).offset_to(lat2, lon2), Place(lat2, lon2).offset_to(lat1, lon1)
    return (math.hypot(*there) + math.hypot(*back)) / 2  # the two ends curve a little differently


def _radii_m(lat: float) -> tuple[float, float]:
    """The ellipsoid's radii of curvature towards the east and the north."""
    squash = 1 - _ECCENTRICITY_SQUARED * math.sin(math.radians(lat)) ** 2
    east = EARTH_RADIUS_M / math.sqrt(squash)
    return east, east * (1 - _ECCENTRICITY_SQUARED) / squash
