"""GPX 1.1: a waypoint for each point and a track for each shape. It has no way to list what has no position."""

from collections.abc import Iterator

from monitor.dispatch.formats.features import Layer, polygons_of
from monitor.dispatch.formats.markup import element, joined
from monitor.dispatch.formats.text import one_line, timestamp


def write(layer: Layer) -> bytes:
    root = '<gpx xmlns="http://www.topografix.com/GPX/1/1" version="1.1" creator="Emberwatch">'
    # The schema wants every waypoint before the first track.
    return joined([root, *_metadata(layer), *_waypoints(layer), *_tracks(layer), "</gpx>"])


def _metadata(layer: Layer) -> Iterator[str]:
    yield f"<metadata>{element('name', one_line(layer.title))}"
    if unplaced := [feature.name for feature in layer.features if not feature.point and not feature.shape]:
        yield element("desc", f"Left out for want of a position: {'; '.join(unplaced)}")
    yield "</metadata>"


def _waypoints(layer: Layer) -> Iterator[str]:
    for feature in layer.features:
        if feature.point:
            time = element("time", timestamp(feature.time)) if feature.time else ""
            words = element("name", one_line(feature.name)) + element("desc", feature.text)
            yield f"<wpt {_position(*feature.point)}>{time}{words}</wpt>"


def _tracks(layer: Layer) -> Iterator[str]:
    for feature in layer.features:
        if polygons := polygons_of(feature.shape):
            yield f"<trk>{element('name', one_line(feature.name))}"
            for ring in (ring for rings in polygons for ring in rings):
                points = "".join([f"<trkpt {_position(vertex[1], vertex[0])}/>" for vertex in ring])
                yield f"<trkseg>{points}</trkseg>"
            yield "</trk>"


def _position(lat: float, lon: float) -> str:
    if not -180 <= lon < 179.999999:  # the schema has -180, but not 180
        lon = (round(lon, 6) + 180) % 360 - 180
    return f'lat="{lat:.6f}" lon="{lon:.6f}"'
