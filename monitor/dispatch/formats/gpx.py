"""GPX 1.1: a waypoint for each point and a track for each shape. It has no way to list what has no position."""

from xml.etree.ElementTree import Element

from monitor.dispatch.formats.features import Layer, polygons_of
from monitor.dispatch.formats.markup import add, document
from monitor.dispatch.formats.text import one_line, timestamp


def write(layer: Layer) -> bytes:
    root = Element("gpx", xmlns="http://www.topografix.com/GPX/1/1", version="1.1", creator="Emberwatch")
    metadata = add(root, "metadata")
    add(metadata, "name", one_line(layer.title))
    if unplaced := [feature.name for feature in layer.features if not feature.point and not feature.shape]:
        add(metadata, "desc", f"Left out for want of a position: {'; '.join(unplaced)}")
    for feature in layer.features:
        if feature.point:
            waypoint = _add_point(root, "wpt", *feature.point)
            if feature.time:
                add(waypoint, "time", timestamp(feature.time))
            add(waypoint, "name", one_line(feature.name))
            add(waypoint, "desc", feature.description)
    for feature in layer.features:  # the schema wants every waypoint before the first track
        if polygons := polygons_of(feature.shape):
            track = add(root, "trk")
            add(track, "name", one_line(feature.name))
            for ring in (ring for rings in polygons for ring in rings):
                segment = add(track, "trkseg")
                for lon, lat, *_ in ring:
                    _add_point(segment, "trkpt", lat, lon)
    return document(root)


def _add_point(parent: Element, tag: str, lat: float, lon: float) -> Element:
    lon = (round(lon, 6) + 180) % 360 - 180  # the schema has -180, but not 180
    return add(parent, tag, lat=f"{lat:.6f}", lon=f"{lon:.6f}")
