from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np

from inference.geo.earth import Place

Value = str | float | bool | datetime | None
Geometry = Mapping[str, Any]
Ring = Sequence[Sequence[float]]
"""Longitude before latitude, as in GeoJSON."""

_AROUND = np.radians(np.arange(0, 360, 15))
_EAST, _NORTH = np.cos(_AROUND), np.sin(_AROUND)


@dataclass(frozen=True, slots=True)
class Feature:
    """A point, a shape, both or neither. All text is plain: each writer escapes it for its own format."""

    name: str
    description: str | Callable[[], str] = ""
    """Or what makes it, which is called only for the formats that show it."""
    properties: Mapping[str, Value] = field(default_factory=dict)
    point: Place | None = None
    error_m: float | None = None
    shape: Geometry | None = None
    """A GeoJSON Polygon or MultiPolygon."""
    time: datetime | None = None
    picture: Callable[[], bytes | None] | None = None
    """Makes a JPEG, and is called only for a KMZ."""
    muted: bool = False
    """Drawn in grey, where the format has colours."""

    @property
    def text(self) -> str:
        return self.description if isinstance(self.description, str) else self.description()

    @property
    def fields(self) -> dict[str, Value]:
        lat, lon = (round(degrees, 6) for degrees in self.point) if self.point else (None, None)
        error_m = None if self.error_m is None else round(self.error_m, 1)
        return {"name": self.name, "lat": lat, "lon": lon, "error_m": error_m, **self.properties}


@dataclass(frozen=True, slots=True)
class Layer:
    title: str
    features: Sequence[Feature]


def polygons_of(shape: Geometry | None) -> Sequence[Sequence[Ring]]:
    """Each is its outer ring and then its holes."""
    if not shape:
        return []
    return [shape["coordinates"]] if shape["type"] == "Polygon" else list(shape["coordinates"])


def circle(centre: Place, radius_m: float) -> Ring:
    lats, lons = centre.moved(radius_m * _EAST, radius_m * _NORTH)
    ring = list(zip(lons.tolist(), lats.tolist(), strict=True))
    return [*ring, ring[0]]
