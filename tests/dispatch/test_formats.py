import csv
import json
from datetime import UTC, datetime
from io import BytesIO, StringIO
from zipfile import ZipFile

import pytest
from lxml import html
from shapely.geometry import shape

from inference.geo import distance_m
from inference.geo.earth import Place
from monitor.dispatch.formats import Feature, Format, Layer, download, kml
from monitor.dispatch.formats.table import cell
from tests.dispatch.schemas import HOSTILE, valid

CLOCKWISE = [[-8.5, 39.1], [-8.5, 39.3], [-8.3, 39.3], [-8.3, 39.1], [-8.5, 39.1]]
HOLE = [[-8.45, 39.15], [-8.44, 39.15], [-8.44, 39.16], [-8.45, 39.15]]
LAYER = Layer(
    HOSTILE,
    [
        Feature("Ground", shape={"type": "Polygon", "coordinates": [CLOCKWISE, HOLE]}),
        Feature(HOSTILE, HOSTILE, {"by": HOSTILE, "at": datetime(2024, 7, 1, tzinfo=UTC)}, Place(39.2, -8.4), 25),
        Feature("Nowhere", properties={"by": "São João", "done": False}),
    ],
)


def written(file_format, layer=LAYER):
    return download(layer, Format(file_format), "layer").content


def test_geojson_puts_longitude_first_and_winds_rings_by_the_right_hand():
    ground, point, nowhere = json.loads(written("geojson"))["features"]
    (polygon,) = shape(ground["geometry"]).geoms
    assert (polygon.exterior.is_ccw, polygon.interiors[0].is_ccw) == (True, False)
    assert point["geometry"] == {"type": "Point", "coordinates": [-8.4, 39.2]}
    assert (point["properties"]["by"], point["properties"]["at"]) == (HOSTILE, "2024-07-01T00:00:00Z")
    assert nowhere["geometry"] is None


def test_kml_draws_the_error_circle_and_its_balloon_holds_no_markup_of_the_users():
    ground, point, nowhere = valid("kml", written("kml")).iter("Placemark")
    assert len(ground.findall(".//innerBoundaryIs")) == 1
    assert point.findtext(".//Point/coordinates") == "-8.400000,39.200000"
    for vertex in point.findtext(".//LineString/coordinates").split():
        lon, lat = map(float, vertex.split(","))
        assert distance_m(lat, lon, 39.2, -8.4) == pytest.approx(25, abs=0.2)
    balloon = html.fragment_fromstring(point.findtext("description"), create_parent=True)
    assert {element.tag for element in balloon.iter()} == {"div", "b", "br"}
    assert "<script>alert(1)</script>" in balloon.text_content()
    assert nowhere.find(".//coordinates") is None


def test_kmz_holds_the_pictures_that_it_names_up_to_a_limit(monkeypatch):
    monkeypatch.setattr(kml, "MAX_PICTURES", 2)
    features = [Feature("A", picture=make) for make in (lambda: None, lambda: b"jpeg", lambda: b"too many")]
    archive = ZipFile(BytesIO(written("kmz", Layer("Pictures", features))))
    assert archive.namelist() == ["doc.kml", "pictures/2.jpg"]
    descriptions = [element.text for element in valid("kml", archive.read("doc.kml")).iter("description")]
    assert ['src="pictures/2.jpg"' in description for description in descriptions] == [False, True, False]


def test_gpx_has_waypoints_and_tracks_and_names_what_it_left_out():
    root = valid("gpx", written("gpx"))
    assert [dict(waypoint.attrib) for waypoint in root.iter("wpt")] == [{"lat": "39.200000", "lon": "-8.400000"}]
    assert [len(segment) for segment in root.iter("trkseg")] == [5, 4]
    assert "Nowhere" in root.findtext("metadata/desc")


@pytest.mark.parametrize("features", [[], [Feature("Edge", point=Place(1e-7, 179.9999999), error_m=30)]])
def test_nothing_and_the_edge_of_the_map_are_valid_too(features):
    layer = Layer("Few", features)
    assert len(valid("gpx", written("gpx", layer)).findall("wpt")) == len(features)
    assert len(valid("kml", written("kml", layer)).findall(".//Placemark")) == len(features)
    assert len(written("csv", layer).splitlines()) == 1 + len(features)


def test_csv_keeps_a_row_to_a_line_and_numbers_as_numbers():
    text = written("csv").decode("utf-8-sig")
    _, point, nowhere = csv.DictReader(StringIO(text))
    assert len(text.splitlines()) == 4
    assert (point["lon"], point["by"][:11]) == ("-8.4", "'=HYPERLINK")
    assert (nowhere["lat"], nowhere["by"], nowhere["done"]) == ("", "São João", "false")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        *((f"{sign}1+1", f"'{sign}1+1") for sign in "=+-@\uff1d"),
        ("\t\r=1", "'=1"),
        (" =1", "' =1"),
        ("a;=1", "a;'=1"),
        ("a\n=1", "a =1"),
        ("well-known", "well-known"),
        (-8.4, "-8.4"),
        (None, ""),
    ],
)
def test_no_cell_starts_a_formula(value, expected):
    assert cell(value) == expected
