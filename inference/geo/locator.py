"""A pixel's place on the ground, or the most that can honestly be said about it."""

import math
from dataclasses import replace

from inference.geo.ray import Hit, Ray
from inference.geo.terrain import Terrain
from inference.geo.types import SIGMAS_90, Location, Method, radius_90
from inference.geo.view import View, view_of
from inference.media.metadata import Metadata, Pose

_IN_VIEW_M = 1000.0  # how far off a fire may be when nothing says where the camera looked
_HIGH_FLIGHT_M = 200.0
_STEEP = math.sin(math.radians(50))


def locate(
    metadata: Metadata, x: float, y: float, terrain: Terrain | None = None, *, spread_px: float = 0.0
) -> Location | None:
    """Locate a point of the upright, full-size picture, whose top-left corner is 0,0. None without a fix.

    `spread_px` is one standard deviation of the point itself.
    """
    pose = metadata.pose
    if pose is None:
        return None
    if pose.pitch is None:
        return _at_the_drone(pose, max(_IN_VIEW_M, 3 * (pose.height_m or 0)))
    # With no heading there is no telling which terrain the ray crosses.
    view = view_of(metadata.camera, pose, None if pose.yaw is None else terrain)
    ray = view.ray(x, y, spread_px)
    hit = view.cast(ray)
    if pose.yaw is None:
        reach_m = (hit.range_m + SIGMAS_90 * hit.range_sigma_m) * ray.horizontal if hit else _IN_VIEW_M
        return _at_the_drone(pose, reach_m + _sideways_m(pose, ray, hit.range_m if hit else 0))
    bearing = _bearing(pose, ray)
    if hit and (location := _on_the_ground(bearing, view, ray, hit)):
        return location
    if -ray.up > _STEEP:  # whatever the height was, the target is close by
        range_m = _HIGH_FLIGHT_M / -ray.up
        return _at_the_drone(pose, range_m * ray.horizontal + _sideways_m(pose, ray, range_m))
    return bearing


def _on_the_ground(bearing: Location, view: View, ray: Ray, hit: Hit) -> Location | None:
    """None when the circle would be so much wider than the range that only the direction means anything."""
    position_m = view.pose.accuracy.position_m
    swing_m = hit.range_m * ray.pointing_sigma
    along_m = math.hypot(position_m, hit.range_sigma_m * ray.horizontal + swing_m * abs(ray.up))
    across_m = math.hypot(position_m, swing_m, hit.range_m * ray.horizontal * ray.yaw_sigma)
    error_m = radius_90(along_m, across_m)
    if error_m > max(2 * hit.range_m, _IN_VIEW_M):
        return None
    lat, lon = view.drone.at(hit.range_m * ray.east, hit.range_m * ray.north)
    return replace(
        bearing,
        method=hit.method,
        lat=lat,
        lon=lon,
        error_m=error_m,
        range_m=hit.range_m,
        sigma_along_m=along_m,
        sigma_across_m=across_m,
    )


def _bearing(pose: Pose, ray: Ray) -> Location:
    sigma = math.hypot(ray.yaw_sigma, math.atan2(ray.pointing_sigma, ray.horizontal))
    error_deg = min(SIGMAS_90 * math.degrees(sigma), 180)
    return Location(Method.BEARING, None, None, None, pose.lat, pose.lon, ray.bearing_deg, error_deg)


def _at_the_drone(pose: Pose, error_m: float) -> Location:
    return Location(Method.DRONE, pose.lat, pose.lon, error_m, pose.lat, pose.lon)


def _sideways_m(pose: Pose, ray: Ray, range_m: float) -> float:
    sigma_m = math.hypot(pose.accuracy.position_m, range_m * ray.pointing_sigma)
    return radius_90(sigma_m, sigma_m)
