"""RFC 7946. A point and its shape are two features, since few programs draw a GeometryCollection."""

from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from typing import Any

from pydantic_core import to_json  # writes numbers several times quicker than `json`

from monitor.dispatch.formats.features import Feature, Geometry, Layer, Ring, polygons_of
from monitor.dispatch.formats.text import timestamp


def write(layer: Layer) -> bytes:
    features = [part for feature in layer.features for part in _parts(feature)]
    return to_json({"type": "FeatureCollection", "name": layer.title, "features": features}, inf_nan_mode="null")


def _parts(feature: Feature) -> Iterator[dict[str, Any]]:
    fields = {name: timestamp(each) if isinstance(each, datetime) else each for name, each in feature.fields.items()}
    geometries: list[Geometry | None] = []
    if point := feature.point:
        geometries.append({"type": "Point", "coordinates": [round(point.lon, 6), round(point.lat, 6)]})
    if polygons := polygons_of(feature.shape):
        wound = [[_wound(ring, is_hole=index > 0) for index, ring in enumerate(rings)] for rings in polygons]
        geometries.append({"type": "MultiPolygon", "coordinates": wound})
    for geometry in geometries or [None]:
        yield {"type": "Feature", "geometry": geometry, "properties": fields}


def _wound(ring: Ring, is_hole: bool) -> Ring:
    """The right-hand rule. Some maps fill the rest of the globe for a ring that runs the other way."""
    is_anticlockwise = sum([(a[0] - b[0]) * (a[1] + b[1]) for a, b in pairwise(ring)]) > 0
    return ring[::-1] if is_anticlockwise == is_hole else ring
