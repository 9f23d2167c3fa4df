"""An outline as it is stored, a GeoJSON MultiPolygon. A mop-up gives it hundreds of parts, and a frame touches few."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from pydantic_core import to_json
from shapely.geometry import mapping
from shapely.geometry.base import BaseGeometry

from inference.geo.earth import Floats, Place
from inference.geo.spots import BRIDGED_GAP_M, SMALLEST_M, Patch, outline_of

Outline = dict[str, Any]
STEP_DEG = 1e-5


def redrawn(outline: Outline | None, spots: Sequence[Patch], changed: Sequence[Patch]) -> Outline:
    """The outline of `spots`, from their earlier one. `changed` has each spot that differs, as it was and as it is."""
    if not outline:
        return dict(mapping(outline_of(spots)))
    origin, discs = Place(changed[0].lat, changed[0].lon), [*spots, *changed]
    centres = _flattened(np.array([(each.lon, each.lat) for each in discs]), origin)
    reach_m = np.array([max(each.radius_m, SMALLEST_M) + BRIDGED_GAP_M / 2 + 1 for each in discs])

    def reached(points: Floats, margin_m: Floats | float, by: np.typing.NDArray[np.bool_]) -> Any:
        gaps_m = np.linalg.norm(centres[by, None] - points, axis=2) - reach_m[by, None]
        return (gaps_m <= margin_m).any(axis=0)

    joined = latest = np.arange(len(discs)) >= len(spots)
    while latest.any():
        latest = reached(centres, reach_m, latest) & ~joined
        joined = joined | latest
    parts = outline["coordinates"]
    corners = _flattened(np.array([rings[0][0] for rings in parts]).reshape(-1, 2), origin)
    kept = [rings for rings, is_stale in zip(parts, reached(corners, 0, joined), strict=True) if not is_stale]
    drawn = outline_of([spots[index] for index in np.flatnonzero(joined[: len(spots)]).tolist()])
    return {"type": "MultiPolygon", "coordinates": kept + list(mapping(drawn)["coordinates"])}


def seen_from(origin: Place, outline: Outline) -> BaseGeometry:
    """In metres east and north."""
    return shapely.transform(shapely.from_geojson(to_json(outline)), lambda points: _flattened(points, origin))


def metres_outside(outline: Outline | None, lat: float, lon: float) -> float:
    return float(seen_from(Place(lat, lon), outline).distance(shapely.Point(0, 0))) if outline else math.inf


def _flattened(lon_lat: Floats, origin: Place) -> Floats:
    """Many times quicker than `to_metres`, and within about a metre of it for 2 km around."""
    east_m, north_m = origin.offset_to(origin.lat + STEP_DEG, origin.lon + STEP_DEG)
    degrees = (lon_lat - (origin.lon, origin.lat) + 180) % 360 - 180
    return np.asarray(degrees * (east_m / STEP_DEG, north_m / STEP_DEG))
