"""Footprints as shapes, and shapes as GeoJSON."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from shapely.geometry import mapping

from inference.geo.earth import Floats, Place

Ring = Sequence[Sequence[float]]  # of lon, lat
METRE_IN_DEGREES = 1 / 111_320  # northwards


def polygon(ring: Ring) -> shapely.Geometry:
    """On steep ground a footprint's edges can cross, which a union would refuse."""
    return shapely.make_valid(shapely.polygons(np.array(ring)), method="structure", keep_collapsed=False)


def feature(shape: shapely.Geometry, **properties: Any) -> dict[str, Any]:
    rounded = shapely.transform(shapely.orient_polygons(shape), lambda points: points.round(7))
    return {"type": "Feature", "geometry": mapping(rounded), "properties": properties}


@dataclass(frozen=True)
class Plane:
    """Metres east and north of a point, for areas and distances over the few kilometres of one flight."""

    origin: Place

    def to_metres(self, shape: shapely.Geometry) -> shapely.Geometry:
        def project(points: Floats) -> Floats:
            offsets = points - (self.origin.lon, self.origin.lat)
            return np.asarray(((offsets + 180) % 360 - 180) / self._metre)

        return shapely.transform(shape, project)

    def to_degrees(self, shape: shapely.Geometry) -> shapely.Geometry:
        """Across the antimeridian longitudes run past 180, so that a shape does not go round the world."""
        return shapely.transform(shape, lambda points: points * self._metre + (self.origin.lon, self.origin.lat))

    @property
    def _metre(self) -> tuple[float, float]:
        lat, lon = self.origin.at(1, 1)
        return math.remainder(lon - self.origin.lon, 360), lat - self.origin.lat
