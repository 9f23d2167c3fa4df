"""Where something is. A field named `error` holds it nine times in ten; one named `sigma` is a standard deviation."""

from dataclasses import dataclass
from enum import StrEnum

SIGMAS_90 = 1.645  # along a line
RADIAL_SIGMAS_90 = 2.146  # in a plane


class Method(StrEnum):
    LASER = "laser"  # the ground was ranged
    TERRAIN = "terrain"  # the ray met an elevation model
    FLAT = "flat"  # the ground was taken to be level
    BEARING = "bearing"  # a direction, with no distance worth giving
    DRONE = "drone"  # only the drone's own position: the target is somewhere in view of it


@dataclass(frozen=True)
class Location:
    method: Method
    lat: float | None
    lon: float | None
    error_m: float | None
    origin_lat: float
    origin_lon: float
    bearing_deg: float | None = None
    bearing_error_deg: float | None = None
    range_m: float | None = None  # along the ray
    sigma_along_m: float | None = None  # the error ellipse, along the bearing and across it
    sigma_across_m: float | None = None


@dataclass(frozen=True)
class Estimate:
    lat: float
    lon: float
    error_m: float
    drone_only: bool = False  # where the drones were, for want of anything on the ground


def radius_90(sigma_a: float, sigma_b: float) -> float:
    """The circle that holds 90% of an elliptical normal distribution, to within 1%."""
    minor, major = sorted((sigma_a, sigma_b))
    return float(major * (SIGMAS_90 + (RADIAL_SIGMAS_90 - SIGMAS_90) * (minor / major) ** 2.3))
