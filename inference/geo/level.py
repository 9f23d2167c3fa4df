"""Casting onto ground whose height is known at one spot, and taken to be level from there."""

import math
from typing import NamedTuple

import numpy as np

from inference.geo.ray import MAX_RANGE_M, Hit, Ray
from inference.geo.types import Method


class Level(NamedTuple):
    below_m: float  # under the camera
    sigma_m: float
    known_at: tuple[float, float] = (0.0, 0.0)  # metres east and north


def relief_sigma_m(distance_m: float) -> float:
    """How much unmapped hill country rises or falls: 10 m in 100 m, and 56 m in a kilometre as slopes cancel."""
    return 10 * math.pow(distance_m / 100, 0.75)


def cast_on_level(ray: Ray, level: Level) -> Hit | None:
    descent = -ray.up
    if not 0 < level.below_m < descent * MAX_RANGE_M:
        return None
    range_m = level.below_m / descent
    relief_m = relief_sigma_m(math.dist((range_m * ray.east, range_m * ray.north), level.known_at))
    vertical_m = math.hypot(level.sigma_m, relief_m, ray.height_sigma_m(np.array(range_m)))
    return Hit(Method.LASER if ray.laser_spot else Method.FLAT, range_m, vertical_m / descent)
