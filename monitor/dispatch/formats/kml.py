"""KML 2.2, and KMZ, which is the same with pictures."""

from collections.abc import Mapping, Sequence
from html import escape
from io import BytesIO
from itertools import islice
from xml.etree.ElementTree import Element
from zipfile import ZIP_DEFLATED, ZipFile

from monitor.dispatch.formats.features import Feature, Layer, Ring, circle, polygons_of
from monitor.dispatch.formats.markup import add, document
from monitor.dispatch.formats.text import as_text, one_line, timestamp

MAX_PICTURES = 50  # each is decoded while the download waits
COLOURS_BGR = {"active": "1c3ce6", "muted": "909090"}


def write(layer: Layer, pictures: Mapping[int, str] | None = None) -> bytes:
    """`pictures` are paths in the archive, by the index of their feature."""
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    folder = add(root, "Document")
    add(folder, "name", one_line(layer.title))
    for name, colour in COLOURS_BGR.items():
        style = add(folder, "Style", id=name)
        add(add(style, "IconStyle"), "color", f"ff{colour}")
        add(add(style, "LineStyle"), "color", f"ff{colour}")
        add(add(style, "PolyStyle"), "color", f"55{colour}")
        add(add(style, "BalloonStyle"), "text", "$[description]")  # the default would show names and data as HTML
    for index, feature in enumerate(layer.features):
        _add_placemark(folder, feature, (pictures or {}).get(index))
    return document(root)


def write_zipped(layer: Layer) -> bytes:
    makers = ((index, feature.picture) for index, feature in enumerate(layer.features) if feature.picture)
    jpegs = {index: jpeg for index, make in islice(makers, MAX_PICTURES) if (jpeg := make())}
    paths = {index: f"pictures/{index + 1}.jpg" for index in jpegs}
    with ZipFile(packed := BytesIO(), "w") as archive:
        archive.writestr("doc.kml", write(layer, paths), ZIP_DEFLATED, compresslevel=1)
        for index, jpeg in jpegs.items():
            archive.writestr(paths[index], jpeg)
    return packed.getvalue()


def _add_placemark(folder: Element, feature: Feature, picture: str | None) -> None:
    placemark = add(folder, "Placemark")
    add(placemark, "name", one_line(feature.name))
    # Viewers read the description as HTML, so it is escaped once for them and once more as XML.
    lines = [f"<b>{escape(one_line(feature.name))}</b>", *map(escape, feature.description.splitlines())]
    add(placemark, "description", "<br>".join([*lines, f'<img src="{picture}" width="480">'] if picture else lines))
    if feature.time:
        add(add(placemark, "TimeStamp"), "when", timestamp(feature.time))
    add(placemark, "styleUrl", "#muted" if feature.muted else "#active")
    data = add(placemark, "ExtendedData")
    for name, value in feature.properties.items():
        if text := as_text(value):
            add(add(data, "Data", name=name), "value", text)
    if feature.point or feature.shape:
        _add_geometry(add(placemark, "MultiGeometry"), feature)


def _add_geometry(parts: Element, feature: Feature) -> None:
    if point := feature.point:
        _add_coordinates(add(parts, "Point"), [(point.lon, point.lat)])
        if feature.error_m:
            _add_coordinates(add(parts, "LineString"), circle(point, feature.error_m))
    for rings in polygons_of(feature.shape):
        _add_polygon(parts, rings)


def _add_polygon(parts: Element, rings: Sequence[Ring]) -> None:
    polygon = add(parts, "Polygon")
    for index, ring in enumerate(rings):
        _add_coordinates(add(add(polygon, "innerBoundaryIs" if index else "outerBoundaryIs"), "LinearRing"), ring)


def _add_coordinates(geometry: Element, ring: Ring) -> None:
    add(geometry, "coordinates", " ".join([f"{vertex[0]:.6f},{vertex[1]:.6f}" for vertex in ring]))
