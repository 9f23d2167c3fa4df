"""From a pixel to a place on the ground, and how far off that place may be."""

from inference.geo.aim import locate_box
from inference.geo.coverage import box_radius_m, footprint, pixel_area_m2
from inference.geo.earth import distance_m
from inference.geo.elevation import ElevationModel, TerrainError
from inference.geo.fusion import fuse
from inference.geo.locator import locate
from inference.geo.sightline import bearing_passes, triangulate
from inference.geo.terrain import Terrain
from inference.geo.types import Estimate, Location, Method

__all__ = [
    "ElevationModel",
    "Estimate",
    "Location",
    "Method",
    "Terrain",
    "TerrainError",
    "bearing_passes",
    "box_radius_m",
    "distance_m",
    "footprint",
    "fuse",
    "locate",
    "locate_box",
    "pixel_area_m2",
    "triangulate",
]
