"""Web Mercator tiles of shaded relief: shadow and light on nothing, so that one tile suits both themes."""

import logging
import math
from functools import lru_cache
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from inference import geo
from inference.geo.earth import EARTH_RADIUS_M, Floats

logger = logging.getLogger(__name__)

SIDE = 256
MOST_CELLS = 4096**2  # read for one tile; a large, fine model joins in only once the view is close enough
EXAGGERATION = 1.5
SUN = np.array([-0.5, 0.5, math.sqrt(0.5)])  # east, north, up: from the north-west, as map readers expect


def pixel_m(zoom: float, lat: float) -> float:
    return 2 * math.pi * EARTH_RADIUS_M * math.cos(math.radians(lat)) / (SIDE * 2**zoom)


def finest_zoom(cell_m: float, lat: float) -> int:
    """Beyond it the browser enlarges tiles, which is smoother than shading each cell."""
    return min(max(math.ceil(math.log2(pixel_m(0, lat) / cell_m)), 0), 20)


@lru_cache(maxsize=256)
def tile(paths: tuple[Path, ...], zoom: int, x: int, y: int) -> bytes:
    """A PNG, clear wherever no model has heights."""
    steps = (np.arange(-1, SIDE + 1) + 0.5) / SIDE  # a pixel of margin, so that slopes agree across tiles
    lons = (x + steps) / 2**zoom * 360 - 180
    lats = np.degrees(np.arctan(np.sinh(math.pi * (1 - 2 * (y + steps) / 2**zoom))))
    spacing_m = pixel_m(zoom, lats[SIDE // 2])
    lon, lat = (grid.ravel() for grid in np.meshgrid(lons, lats))

    light = np.full((SIDE, SIDE), np.nan)
    for model in _finest_first(paths):
        inside = model.covers(lat, lon)
        if not 0 < inside.sum() * (spacing_m / model.resolution_m) ** 2 <= MOST_CELLS:
            continue
        heights = np.full(len(lat), np.nan)
        heights[inside] = model.heights_m(lat[inside], lon[inside])
        # Each is shaded alone: two models seldom agree on a height, and the step between them would look like a cliff.
        light = np.where(np.isnan(light), _light(heights.reshape(SIDE + 2, SIDE + 2), spacing_m), light)

    relief = light - SUN[2]
    opacity = np.nan_to_num(np.clip(abs(relief) * 1.1, 0, 0.7))
    pixels = np.dstack([relief > 0, opacity]) * 255
    Image.fromarray(pixels.astype(np.uint8)).save(encoded := BytesIO(), "PNG", compress_level=3)
    return encoded.getvalue()


def _light(heights: Floats, spacing_m: float) -> Floats:
    southward, eastward = (slope[1:-1, 1:-1] * EXAGGERATION for slope in np.array(np.gradient(heights, spacing_m)))
    normals = np.dstack([-eastward, southward, np.ones_like(eastward)])
    return np.asarray(normals @ SUN / np.linalg.norm(normals, axis=2))


@lru_cache(maxsize=1)
def _finest_first(paths: tuple[Path, ...]) -> list[geo.ElevationModel]:
    models = []
    for path in paths:
        try:
            models.append(geo.ElevationModel(path))
        except geo.TerrainError as error:
            logger.warning("Left out of the hillshade. %s", error)
    return sorted(models, key=lambda model: model.resolution_m)
