"""The ground that a frame shows."""

import math
from collections.abc import Sequence

import numpy as np

from inference.geo.optics import optics_of
from inference.geo.terrain import Terrain
from inference.geo.types import Location
from inference.geo.view import view_of
from inference.media.metadata import Metadata

REACH_M = 2000.0  # ground beyond this may be in the picture, but has not been searched
_BORDER = ((0, 1), (0.5, 1), (1, 1), (1, 0.5), (1, 0), (0.5, 0), (0, 0), (0, 0.5))


def footprint(metadata: Metadata, terrain: Terrain | None = None) -> list[tuple[float, float]] | None:
    """A closed ring of (lon, lat), or None if the frame cannot be placed or shows no ground within reach.

    Across the antimeridian longitudes run past 180, so that the ring does not go round the world.
    """
    pose = metadata.pose
    if pose is None or pose.yaw is None or pose.pitch is None:
        return None
    view = view_of(metadata.camera, pose, terrain)
    width, height = metadata.camera.size_wh
    rays = [view.ray(across * width, down * height) for across, down in _BORDER]
    reaches_m = [hit.range_m * ray.horizontal if (hit := view.cast(ray)) else math.inf for ray in rays]
    if min(reaches_m) >= REACH_M:
        return None
    ring = []
    for ray, reach_m in zip(rays, reaches_m, strict=True):
        distance_m, azimuth = min(reach_m, REACH_M), math.radians(ray.bearing_deg)
        lat, lon = view.drone.at(distance_m * math.sin(azimuth), distance_m * math.cos(azimuth))
        ring.append((pose.lon + (lon - pose.lon + 180) % 360 - 180, lat))
    return [*ring, ring[0]]


def box_radius_m(metadata: Metadata, box_xyxy: Sequence[float], location: Location) -> float | None:
    """Of the disc that a box would hold if it faced the camera. Flames stand up, so its height is not ground."""
    if location.range_m is None:
        return None
    left, top, right, bottom = box_xyxy
    return location.range_m * math.sqrt((right - left) * (bottom - top) / math.prod(metadata.camera.lens.focal_xy)) / 2


def pixel_area_m2(metadata: Metadata, x: float, y: float, location: Location) -> float | None:
    """How much level ground the pixel at a location covers. None where it was not seen from above."""
    if metadata.pose is None or location.range_m is None:
        return None
    optics = optics_of(metadata.camera, metadata.pose)
    corner, across, down = (optics.direction(x + dx, y + dy) for dx, dy in ((0, 0), (1, 0), (0, 1)))
    solid_angle = float(np.linalg.norm(np.cross(across - corner, down - corner)))
    return location.range_m**2 * solid_angle / -float(corner[2]) if corner[2] < -0.05 else None
