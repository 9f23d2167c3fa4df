"""Casting onto terrain.

The error comes from casting the same ray a little higher and a little lower. That is what notices a ray that only
just clips a ridge, where the ground one degree further up is on the next mountain.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inference.geo.altitude import Altitude
from inference.geo.earth import EARTH_RADIUS_M, Floats, Place
from inference.geo.level import Level, cast_on_level
from inference.geo.ray import MAX_RANGE_M, Hit, Ray
from inference.geo.terrain import Terrain
from inference.geo.types import SIGMAS_90, Method
from inference.media.metadata import Pose

_STEPS = np.arange(256.0)
_FINEST_STEP = 0.006  # of the range so far: a third of what one degree of tilt moves the ray
_SHORTEST_STEP_M, _LONGEST_STEP_M = 1.5, 20.0
_REFRACTED_RADIUS_M = EARTH_RADIUS_M / 0.87
_TYPICAL_SLOPE = 0.25


class Profile(NamedTuple):
    range_m: Floats
    clearance_m: Floats  # of the ray above the ground; NaN where the ground is unknown
    margin_m: Floats  # what the clearance may be out by


def profile_under(ray: Ray, pose: Pose, altitude: Altitude, terrain: Terrain) -> Profile | None:
    """None if the terrain has nothing to say: no model lies under the ray, or it has the camera under the ground."""
    profile = Profile(*np.concatenate(list(_march(ray, pose, altitude, terrain)), axis=1))
    return None if np.isnan(profile.clearance_m).all() or profile.clearance_m[0] <= 0 else profile


def cast_on_terrain(ray: Ray, profile: Profile) -> Hit | None:
    range_m = _first_zero(profile.range_m, profile.clearance_m)
    if range_m is None:
        return _past_the_data(ray, profile, profile.clearance_m)
    nearest_m = _first_zero(profile.range_m, profile.clearance_m - profile.margin_m, across_gaps=True) or 0.0
    raised_m = profile.clearance_m + profile.margin_m
    farthest_m = _first_zero(profile.range_m, raised_m, across_gaps=True)
    if farthest_m is None:
        beyond = _past_the_data(ray, profile, raised_m)
        farthest_m = beyond.range_m if beyond else MAX_RANGE_M
    range_sigma_m = max(range_m - nearest_m, farthest_m - range_m) / SIGMAS_90
    return Hit(Method.LASER if ray.laser_spot else Method.TERRAIN, range_m, range_sigma_m)


def _march(ray: Ray, pose: Pose, altitude: Altitude, terrain: Terrain) -> Iterator[Profile]:
    """Stretches of the ray, until it is beyond doubt under the ground."""
    drone = Place(pose.lat, pose.lon)
    cell_step_m = min(0.7 * terrain.resolution_m / max(ray.horizontal, 1e-6), _LONGEST_STEP_M)
    start_m = 0.0
    while start_m < MAX_RANGE_M:
        step_m = max(cell_step_m, _SHORTEST_STEP_M, start_m * _FINEST_STEP)
        range_m = start_m + _STEPS * step_m
        reach_m = range_m * ray.horizontal
        ground = terrain.heights(*drone.moved(range_m * ray.east, range_m * ray.north), pose.datum)
        clearance_m = altitude.metres + range_m * ray.up + reach_m**2 / (2 * _REFRACTED_RADIUS_M) - ground.metres
        # A wrong heading or position moves the ray sideways, over ground of another height.
        sideways_m = _TYPICAL_SLOPE * np.hypot(reach_m * ray.yaw_sigma, pose.accuracy.position_m)
        variance = altitude.sigma_m**2 + ground.sigma_m**2 + ray.height_sigma_m(range_m) ** 2 + sideways_m**2
        margin_m = SIGMAS_90 * np.sqrt(variance)
        yield Profile(range_m, clearance_m, margin_m)
        if (clearance_m + margin_m <= 0).any():
            return
        start_m = range_m[-1]


def _first_zero(range_m: Floats, clearance_m: Floats, *, across_gaps: bool = False) -> float | None:
    """Where the clearance runs out. None if it never does, or did so somewhere in a hole in the data."""
    under = np.flatnonzero(clearance_m <= 0)
    if not under.size:
        return None
    first = under[0]
    if first == 0 or np.isnan(clearance_m[first - 1]):
        return float(range_m[first]) if across_gaps else None
    return float(np.interp(0, clearance_m[[first, first - 1]], range_m[[first, first - 1]]))


def _past_the_data(ray: Ray, profile: Profile, clearance_m: Floats) -> Hit | None:
    """Carry the ground on, level, from the last height that the ray passed over."""
    known = np.flatnonzero(np.isfinite(clearance_m))
    under = known[clearance_m[known] <= 0]
    over = known[known < under[0]] if under.size else known
    edge = over[-1] if over.size else under[0]
    edge_m = profile.range_m[edge]
    below_m, sigma_m = clearance_m[edge] - edge_m * ray.up, profile.margin_m[edge] / SIGMAS_90
    hit = cast_on_level(ray, Level(float(below_m), float(sigma_m), (edge_m * ray.east, edge_m * ray.north)))
    if hit and under.size:  # the ray cannot have outrun the ground on the far side of the hole
        return hit._replace(range_m=min(hit.range_m, float(profile.range_m[under[0]])))
    return hit
