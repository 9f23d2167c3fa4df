"""One frame's view of the ground: what all its pixels have in common, worked out once."""

import math
from functools import lru_cache

import numpy as np

from inference.geo.altitude import LOWEST_FLIGHT_M, Altitude, barometer_sigma_m, camera_altitude, ground_at
from inference.geo.earth import Place
from inference.geo.level import Level, cast_on_level, relief_sigma_m
from inference.geo.march import cast_on_terrain, profile_under
from inference.geo.optics import optics_of
from inference.geo.ray import Hit, Ray
from inference.geo.terrain import Terrain
from inference.geo.types import Method
from inference.media.metadata import Camera, Pose

_LASER_SIGMA_M = 0.5
_ON_THE_BEAM = math.radians(0.3)
_TREES_AND_ROOFS_M = 6.0
_TYPICAL_DISTANCE_FROM_HOME_M = 250.0


class View:
    def __init__(self, camera: Camera, pose: Pose, terrain: Terrain | None) -> None:
        self.camera, self.pose, self.terrain = camera, pose, terrain
        self.drone = Place(pose.lat, pose.lon)
        self.optics = optics_of(camera, pose)
        self.level: Level | None
        self.altitude: Altitude | None
        if pose.laser:
            east, north, up = map(float, pose.laser.range_m * self.optics.axis)
            self.level = Level(-up, _LASER_SIGMA_M, (east, north))
            spot = ground_at(terrain, self.drone.at(east, north), pose) if terrain else None
            self.altitude = Altitude(spot.metres - up, _LASER_SIGMA_M) if spot else None
        else:
            self.level = self._take_off_level()
            self.altitude = camera_altitude(pose, terrain) if terrain else None

    def ray(self, x: float, y: float, spread_px: float = 0.0) -> Ray:
        lens, accuracy = self.camera.lens, self.pose.accuracy
        direction = self.optics.direction(x, y)
        off_axis = math.acos(min(float(direction @ self.optics.axis), 1))
        per_focal_error = off_axis if lens.fisheye else math.sin(2 * off_axis) / 2
        east, north, up = map(float, direction)
        return Ray(
            east,
            north,
            up,
            yaw_sigma=math.radians(accuracy.yaw_deg),
            tilt_sigma=math.radians(accuracy.tilt_deg),
            lens_sigma=math.hypot(lens.focal_error * per_focal_error, spread_px / lens.focal_xy[0]),
            laser_spot=self.level.known_at if self.level and self.pose.laser else None,
        )

    def cast(self, ray: Ray) -> Hit | None:
        if (laser := self.pose.laser) and self._is_on_the_beam(ray):  # true of a slope above the horizon too
            slack_m = laser.range_m * ray.lens_sigma / max(abs(ray.up), 0.2)
            return Hit(Method.LASER, laser.range_m, math.hypot(_LASER_SIGMA_M, slack_m, laser.range_m * _ON_THE_BEAM))
        if self.terrain and self.altitude and (profile := profile_under(ray, self.pose, self.altitude, self.terrain)):
            return cast_on_terrain(ray, profile)
        return cast_on_level(ray, self.level) if self.level else None

    def _is_on_the_beam(self, ray: Ray) -> bool:
        return bool(np.dot((ray.east, ray.north, ray.up), self.optics.axis) > math.cos(_ON_THE_BEAM))

    def _take_off_level(self) -> Level | None:
        pose = self.pose
        if pose.height_m is None or pose.height_m < LOWEST_FLIGHT_M:
            return None
        sigma_m = math.hypot(barometer_sigma_m(pose.height_m), _TREES_AND_ROOFS_M)
        if pose.home_lat is None or pose.home_lon is None:
            return Level(pose.height_m, math.hypot(sigma_m, relief_sigma_m(_TYPICAL_DISTANCE_FROM_HOME_M)))
        return Level(pose.height_m, sigma_m, self.drone.offset_to(pose.home_lat, pose.home_lon))


view_of = lru_cache(maxsize=4)(View)
