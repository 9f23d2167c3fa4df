"""The polygons in a GeoJSON, KML or KMZ file, each with its name."""

import json
import re
import zlib
from collections.abc import Iterator
from io import BytesIO
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import shapely
from defusedxml import ElementTree
from shapely.errors import ShapelyError
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

MOST_BYTES, MOST_ZONES, MOST_CORNERS = 5_000_000, 200, 5000
WIDEST_DEG = 2
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RuntimeError, ParseError, ShapelyError)


class ZoneError(ValueError):
    pass


class Named(NamedTuple):
    name: str
    area: shapely.MultiPolygon


def read_zones(content: bytes) -> list[Named]:
    if not content.strip():
        raise ZoneError("It is empty.")
    try:
        content = _unzipped(content) if content.startswith(b"PK") else content
        if len(content) > MOST_BYTES:
            raise ZoneError(f"It is over the limit of {MOST_BYTES / 1e6:g} MB.")
        is_xml = re.match(rb"[\xef\xbb\xbf\xff\xfe\s\0]*<", content)
        found = list(_from_kml(ElementTree.fromstring(content)) if is_xml else _from_geojson(json.loads(content)))
    except ZoneError:
        raise
    except _MALFORMED as error:
        raise ZoneError(f"It cannot be read as GeoJSON or KML: {error}") from error
    zones = [(name, area) for name, area in found if _polygons(area)]
    if not 0 < len(zones) <= MOST_ZONES:
        raise ZoneError(
            f"It must hold from 1 to {MOST_ZONES} polygons, and holds {len(zones)}. Points and lines have no inside."
        )
    return [Named(name, checked_area(area, name)) for name, area in zones]


def checked_area(geometry: BaseGeometry, name: str) -> shapely.MultiPolygon:
    polygons, subject = _polygons(geometry), f"“{name}”" if name else "A zone"
    west, south, east, north = shapely.total_bounds(polygons)
    if not (-180 <= west <= east <= 180 and -90 <= south <= north <= 90):
        raise ZoneError(f"{subject} is not in degrees of longitude and latitude. Save it as WGS84 (EPSG:4326).")
    if max(east - west, north - south) > WIDEST_DEG or shapely.get_num_coordinates(polygons).sum() > MOST_CORNERS:
        raise ZoneError(f"{subject} is over the limit of {WIDEST_DEG}° across and {MOST_CORNERS} corners.")
    if not all(polygon.is_valid for polygon in polygons):
        raise ZoneError(f"{subject} crosses itself or has no area, so it is unclear what is inside it.")
    return shapely.MultiPolygon(_polygons(shapely.union_all(polygons)))


def _polygons(geometry: BaseGeometry) -> list[shapely.Polygon]:
    parts = shapely.get_parts(shapely.get_parts(shapely.force_2d(geometry)))
    return [part for part in parts if isinstance(part, shapely.Polygon) and not part.is_empty]


def _unzipped(content: bytes) -> bytes:
    try:
        with ZipFile(BytesIO(content)) as archive:
            # KMZ allows no other compression, and Python would expand any other without limit.
            usable = (each for each in archive.infolist() if each.compress_type in (ZIP_STORED, ZIP_DEFLATED))
            kml = next(each for each in usable if each.filename.lower().endswith(".kml"))
            return archive.open(kml).read(MOST_BYTES + 1)
    except (BadZipFile, zlib.error, EOFError, StopIteration) as error:
        raise ZoneError("It is an archive, but no KML can be read from it.") from error


def _from_geojson(document: dict[str, Any]) -> Iterator[tuple[str, BaseGeometry]]:
    for feature in document.get("features", [document]):
        properties = {key.lower(): value for key, value in (feature.get("properties") or {}).items()}
        if geometry := feature.get("geometry", feature):
            name = str(properties.get("name") or properties.get("title") or "")
            yield name.encode(errors="replace").decode(), shape(geometry)


def _from_kml(root: Element) -> Iterator[tuple[str, BaseGeometry]]:
    for placemark in root.iterfind(".//{*}Placemark"):
        if placemark.find(".//{*}Placemark") is not None:
            raise ZoneError("It has a Placemark inside a Placemark, which KML does not allow.")
        polygons = [
            shapely.Polygon(_rings(polygon, "outer")[0], _rings(polygon, "inner"))
            for polygon in placemark.iterfind(".//{*}Polygon")
        ]
        yield placemark.findtext("{*}name", "").strip(), shapely.GeometryCollection(polygons)


def _rings(polygon: Element, side: str) -> list[list[tuple[float, ...]]]:
    lists = polygon.iterfind(f"{{*}}{side}BoundaryIs/*/{{*}}coordinates")
    corners = (",".join(map(str.strip, (each.text or "").split(","))).split() for each in lists)
    return [[tuple(map(float, corner.split(",")[:2])) for corner in ring] for ring in corners]
