"""KML 2.2, and KMZ, which is the same with pictures."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from html import escape
from io import BytesIO
from itertools import islice
from xml.sax.saxutils import quoteattr
from zipfile import ZIP_DEFLATED, ZipFile

from monitor.dispatch.formats.features import Feature, Layer, Ring, Value, circle, polygons_of
from monitor.dispatch.formats.markup import element, joined
from monitor.dispatch.formats.text import as_text, one_line, printable, timestamp

MAX_PICTURES = 50  # each is decoded while the download waits
COLOURS_BGR = {"active": "1c3ce6", "muted": "909090"}
STYLE = (
    '<Style id="{0}"><IconStyle><color>ff{1}</color></IconStyle><LineStyle><color>ff{1}</color></LineStyle>'
    "<PolyStyle><color>55{1}</color></PolyStyle>"
    "<BalloonStyle><text>$[description]</text></BalloonStyle></Style>"  # the default would show names and data as HTML
)


def write(layer: Layer, pictures: Mapping[int, str] | None = None) -> bytes:
    """`pictures` are paths in the archive, by the index of their feature."""
    parts = ['<kml xmlns="http://www.opengis.net/kml/2.2"><Document>', element("name", one_line(layer.title))]
    parts += [STYLE.format(*style) for style in COLOURS_BGR.items()]
    for index, feature in enumerate(layer.features):
        parts += _placemark(feature, (pictures or {}).get(index))
    return joined([*parts, "</Document></kml>"])


def write_zipped(layer: Layer) -> bytes:
    makers = ((index, feature.picture) for index, feature in enumerate(layer.features) if feature.picture)
    jpegs = {index: jpeg for index, make in islice(makers, MAX_PICTURES) if (jpeg := make())}
    paths = {index: f"pictures/{index + 1}.jpg" for index in jpegs}
    with ZipFile(packed := BytesIO(), "w") as archive:
        archive.writestr("doc.kml", write(layer, paths), ZIP_DEFLATED, compresslevel=1)
        for index, jpeg in jpegs.items():
            archive.writestr(paths[index], jpeg)
    return packed.getvalue()


def _placemark(feature: Feature, picture: str | None) -> Iterator[str]:
    yield f"<Placemark>{element('name', name := one_line(feature.name))}"
    # Viewers read the description as HTML, so it is escaped once for them and once more as XML.
    lines = [f"<b>{escape(name)}</b>", *map(escape, feature.text.splitlines())]
    yield element("description", "<br>".join([*lines, f'<img src="{picture}" width="480">'] if picture else lines))
    if feature.time:
        yield f"<TimeStamp>{element('when', timestamp(feature.time))}</TimeStamp>"
    yield element("styleUrl", "#muted" if feature.muted else "#active")
    yield f"<ExtendedData>{''.join([_datum(*each) for each in feature.properties.items()])}</ExtendedData>"
    if feature.point or feature.shape:
        yield f"<MultiGeometry>{''.join(_geometry(feature))}</MultiGeometry>"
    yield "</Placemark>"


@lru_cache(256, typed=True)  # most are the same from one feature to the next
def _datum(name: str, value: Value) -> str:
    return (
        f"<Data name={quoteattr(printable(name))}>{element('value', text)}</Data>" if (text := as_text(value)) else ""
    )


def _geometry(feature: Feature) -> Iterator[str]:
    if point := feature.point:
        yield _shape("Point", [(point.lon, point.lat)])
        if feature.error_m:
            yield _shape("LineString", circle(point, feature.error_m))
    for outer, *holes in polygons_of(feature.shape):
        yield f"<Polygon><outerBoundaryIs>{_shape('LinearRing', outer)}</outerBoundaryIs>"
        yield from (f"<innerBoundaryIs>{_shape('LinearRing', hole)}</innerBoundaryIs>" for hole in holes)
        yield "</Polygon>"


def _shape(tag: str, ring: Ring) -> str:
    vertices = " ".join([f"{vertex[0]:.6f},{vertex[1]:.6f}" for vertex in ring])
    return f"<{tag}><coordinates>{vertices}</coordinates></{tag}>"
