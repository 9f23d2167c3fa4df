"""Footprints as shapes, and shapes as GeoJSON."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from shapely.geometry import mapping

Ring = Sequence[Sequence[float]]  # of lon, lat
METRE_IN_DEGREES = 1 / 111_320  # northwards


def polygon(ring: Ring) -> shapely.Geometry:
    """On steep ground a footprint's edges can cross, which a union would refuse."""
    return shapely.make_valid(shapely.polygons(np.array(ring)), method="structure", keep_collapsed=False)


def geometry(shape: shapely.Geometry) -> dict[str, Any]:
    return mapping(shapely.transform(shapely.orient_polygons(shape), lambda points: points.round(7)))


def feature(shape: shapely.Geometry, **properties: Any) -> dict[str, Any]:
    return {"type": "Feature", "geometry": geometry(shape), "properties": properties}
