"""Footprints as shapes, and shapes as GeoJSON."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

Ring = Sequence[Sequence[float]]  # of lon, lat
METRE_IN_DEGREES = 1 / 111_320  # northwards


def polygon(ring: Ring) -> BaseGeometry:
    """On steep ground a footprint's edges can cross, which a union would refuse."""
    return shapely.make_valid(shapely.Polygon(np.array(ring)), method="structure", keep_collapsed=False)


def geometry(shape: BaseGeometry) -> dict[str, Any]:
    rounded = shapely.transform(shapely.orient_polygons(shape), lambda points: points.round(7))
    return dict(json.loads(shapely.to_geojson(rounded)))  # several times quicker than `mapping`


def feature(shape: BaseGeometry, **properties: Any) -> dict[str, Any]:
    return {"type": "Feature", "geometry": geometry(shape), "properties": properties}
