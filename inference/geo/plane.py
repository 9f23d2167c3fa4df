"""Shapes between longitude and latitude, and metres east and north of a place."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from inference.geo.earth import Floats, Place


def to_metres(shape: BaseGeometry, origin: Place) -> BaseGeometry:
    def offsets(lon_lat: Floats) -> Floats:
        return np.array([origin.offset_to(lat, lon) for lon, lat in lon_lat.tolist()]).reshape(-1, 2)

    return shapely.transform(shape, offsets)


def to_degrees(shape: BaseGeometry, origin: Place) -> BaseGeometry:
    """To a centimetre. Across the antimeridian longitudes run past 180, so that a ring does not go round the world."""

    def places(east_north: Floats) -> Floats:
        lats, lons = origin.moved(*east_north.T)
        return np.column_stack([origin.lon + (lons - origin.lon + 180) % 360 - 180, lats]).round(7)

    return shapely.transform(shape, places)
