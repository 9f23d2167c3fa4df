"""An elevation model in cells of 1 m, of hills whose height is known everywhere."""

import math
from typing import Any

import numpy as np
import rasterio
from numpy.typing import ArrayLike, NDArray

from inference.geo.earth import Place

MIDDLE = Place(37.0, -5.0)


def height_m(east: ArrayLike, north: ArrayLike) -> NDArray[Any]:
    return np.asarray(500 + 30 * np.sin(np.divide(east, 300)) * np.cos(np.divide(north, 400)), np.float32)


def geotiff(cells: int) -> bytes:
    side = math.isqrt(cells)
    across = np.arange(side, dtype=np.float32) + 0.5 - side / 2
    grid = {
        "crs": f"+proj=tmerc +lat_0={MIDDLE.lat} +lon_0={MIDDLE.lon} +datum=WGS84",
        "transform": rasterio.transform.from_origin(-side / 2, side / 2, 1, 1),
    }
    with rasterio.MemoryFile() as memory:
        with memory.open(driver="GTiff", width=side, height=side, count=1, dtype="float32", tiled=True, **grid) as file:
            file.write(height_m(across[None], -across[:, None]), 1)
        return bytes(memory.read())
