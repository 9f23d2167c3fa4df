"""One GeoTIFF of heights, read a tile at a time."""

import logging
import math
import threading
import warnings
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from inference.geo.earth import Floats, distance_m
from inference.media.heights import METRES_IN
from inference.media.metadata import Datum

if TYPE_CHECKING:
    from pyproj import CRS

logger = logging.getLogger(__name__)

_TILE = 256
_CORNERS = np.array([0, _TILE + 1, 1, _TILE + 2])  # of a cell in a flattened tile: the left pair, then the right
_TILES_KEPT = 256  # 68 MB, over all files
_GDAL_CACHE_BYTES = 32 << 20  # by default it keeps 5% of the machine's memory
_LOWEST_M, _HIGHEST_M = -500, 9000  # anything beyond is a no-data value that the file did not declare


class TerrainError(Exception):
    """A file cannot serve as an elevation model. The message says why."""


class ElevationModel:
    bounds: tuple[float, float, float, float]  # west, south, east, north; west > east across the antimeridian
    resolution_m: float
    datum: Datum | None  # None for a drone survey, whose heights are measured as the drone's own are

    def __init__(self, path: Path) -> None:
        from pyproj import CRS, Transformer
        from pyproj.exceptions import ProjError

        self.path = path
        self._file = _open(path)
        self._lock = threading.Lock()
        try:
            crs = CRS.from_user_input(self._file.crs)
            self._from_wgs84 = Transformer.from_crs("EPSG:4326", crs.to_2d(), always_xy=True)
        except ProjError as error:
            raise TerrainError(f"{path.name}: its coordinate system cannot be related to WGS84") from error
        self._to_cell = ~self._file.transform
        left, bottom, right, top = self._extent()
        self._west_edge = left if crs.is_geographic else None
        west, south, east, north = self._from_wgs84.transform_bounds(left, bottom, right, top, direction="INVERSE")
        self.resolution_m = self._cell_size_m()
        if not (math.isfinite(west + east + self.resolution_m) and -91 <= south < north <= 91):
            raise TerrainError(f"{path.name}: its coordinates lie outside its coordinate system")
        self.bounds = (-180, south, 180, north) if east - west >= 360 else (_wrap(west), south, _wrap(east), north)
        self.datum = _datum(crs, self.resolution_m)
        self._metres_per_unit = _metres_per_unit(crs, self._file.units[0], path)
        self._read((self._file.height - 1) // _TILE, (self._file.width - 1) // _TILE)  # a cut-off file fails here

    @property
    def sigma_m(self) -> float:
        """No file states its accuracy, so it is judged by the cell: 1 m for lidar, 4 m for the 30 m global models."""
        return min(0.9 + 0.1 * self.resolution_m, 15)

    def covers(self, lat: Floats, lon: Floats) -> NDArray[np.bool_]:
        west, south, east, north = self.bounds
        return (south <= lat) & (lat <= north) & ((lon - west) % 360 <= ((east - west) % 360 or 360))

    def heights_m(self, lat: Floats, lon: Floats) -> Floats:
        """Interpolated between cell centres, in the file's own datum. NaN where it has none."""
        x, y = self._from_wgs84.transform(lon, lat)
        if self._west_edge is not None:  # the grid may run past 180 degrees
            x = self._west_edge + (x - self._west_edge) % 360
        height, width = self._file.shape
        a, b, c, d, e, f = self._to_cell[:6]
        column, row = a * x + b * y + c, d * x + e * y + f
        inside = (column >= 0) & (column <= width) & (row >= 0) & (row <= height)
        heights = np.full(len(lat), np.nan)
        heights[inside] = self._interpolate(
            (row[inside] - 0.5).clip(0, height - 1.000001), (column[inside] - 0.5).clip(0, width - 1.000001)
        )
        return heights

    def _interpolate(self, row: Floats, column: Floats) -> Floats:
        top, left = row.astype(np.intp), column.astype(np.intp)
        tiles_across = self._file.width // _TILE + 1
        tiles = top // _TILE * tiles_across + left // _TILE
        cells = (top % _TILE * (_TILE + 1) + left % _TILE)[:, None] + _CORNERS
        corners = np.empty(cells.shape)
        for tile in set(tiles.tolist()):
            here = tiles == tile
            corners[here] = _cached_tile(self, *divmod(tile, tiles_across)).take(cells[here])
        upper, lower = corners.T[:2] + (column - left) * (corners.T[2:] - corners.T[:2])
        return np.asarray(upper + (row - top) * (lower - upper))

    def _read(self, tile_row: int, tile_column: int) -> NDArray[np.float32]:
        """A tile, with one more row and column so that interpolation never needs its neighbour."""
        from rasterio.errors import RasterioError

        top, left = tile_row * _TILE, tile_column * _TILE
        tile = np.full((_TILE + 1, _TILE + 1), np.nan, np.float32)
        cells = tile[: self._file.height - top, : self._file.width - left]
        window = ((top, top + cells.shape[0]), (left, left + cells.shape[1]))
        try:
            with self._lock:
                self._file.read(1, window=window, out=cells)
                cells[self._file.read_masks(1, window=window) == 0] = np.nan
        except RasterioError as error:
            raise TerrainError(f"{self.path.name}: it is damaged or cut short") from error
        tile *= self._file.scales[0] * self._metres_per_unit
        tile += self._file.offsets[0] * self._metres_per_unit
        tile[(tile < _LOWEST_M) | (tile > _HIGHEST_M)] = np.nan
        return tile

    def _extent(self) -> tuple[float, float, float, float]:
        height, width = self._file.shape
        xs, ys = self._file.xy([0, 0, height, height], [0, width, 0, width], offset="ul")
        return float(min(xs)), float(min(ys)), float(max(xs)), float(max(ys))

    def _cell_size_m(self) -> float:
        row, column = self._file.height // 2, self._file.width // 2
        xs, ys = self._file.xy([row, row + 1], [column, column])
        lons, lats = self._from_wgs84.transform(xs, ys, direction="INVERSE")
        return distance_m(lats[0], lons[0], lats[1], lons[1]) if np.isfinite([lats, lons]).all() else math.nan


@lru_cache(maxsize=_TILES_KEPT)
def _cached_tile(model: ElevationModel, row: int, column: int) -> NDArray[np.float32]:
    try:
        return model._read(row, column)
    except TerrainError as error:  # a bad tile must cost accuracy, not the sighting
        logger.warning("Ignoring part of an elevation model. %s", error)
        return np.full((_TILE + 1, _TILE + 1), np.nan, np.float32)


def _open(path: Path) -> Any:
    import rasterio

    rasterio.env.set_gdal_config("GDAL_CACHEMAX", _GDAL_CACHE_BYTES)
    if not path.is_file():
        raise TerrainError(f"{path.name}: there is no such file")
    try:
        with warnings.catch_warnings(action="ignore", category=rasterio.errors.NotGeoreferencedWarning):
            file = rasterio.open(path, driver="GTiff")
    except rasterio.errors.RasterioError as error:
        raise TerrainError(f"{path.name}: it is not a GeoTIFF") from error
    if file.crs is None or file.transform.is_identity or file.transform.is_degenerate:
        raise TerrainError(f"{path.name}: it has no coordinate system, so nothing says where on Earth it lies")
    if file.count > 2 or file.dtypes[0] == "uint8":
        raise TerrainError(f"{path.name}: it holds a picture, not heights")
    if min(file.shape) < 2:
        raise TerrainError(f"{path.name}: it is less than two cells across")
    return file


def _datum(crs: "CRS", resolution_m: float) -> Datum | None:
    if len(crs.axis_info) == 3:
        return Datum.ELLIPSOID if "ellipsoid" in crs.axis_info[2].name.lower() else Datum.SEA_LEVEL
    # Most files do not say. Published models are above sea level: the global ones are coarse, and the fine ones use a
    # national datum. What is finer than a metre and on WGS84 came out of photogrammetry.
    on_wgs84 = crs.datum is not None and crs.datum.name.startswith("World Geodetic System 1984")
    return None if on_wgs84 and resolution_m < 0.95 else Datum.SEA_LEVEL


def _metres_per_unit(crs: "CRS", band_unit: str | None, path: Path) -> float:
    if len(crs.axis_info) == 3:
        return crs.axis_info[2].unit_conversion_factor
    if stated := METRES_IN.get((band_unit or "").lower()):
        return stated
    if "foot" in crs.axis_info[0].unit_name.lower():  # such grids are published with heights in either unit
        raise TerrainError(
            f"{path.name}: its grid is in feet, and it does not say whether its heights are. "
            "Say so with `gdal_edit -units ft` or `-units m`"
        )
    return 1.0


def _wrap(lon: float) -> float:
    return lon if abs(lon) <= 180 else (lon + 180) % 360 - 180
