import json
from io import StringIO
from statistics import median

import pytest
from django.core.management import CommandError, call_command

from inference.geo import distance_m
from tests.shared import sample

FOLDER = sample("drone/geolocation")
TRUTH = json.loads((FOLDER / "ground_truth.json").read_text())
SKYDIO = FOLDER / "skydio2_catalina.jpg"


def run(*arguments):
    out, err = StringIO(), StringIO()
    call_command("locate", *map(str, arguments), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def error_and_radius_m(point, x, y, dem=None):
    out, _ = run(FOLDER / point["image"], x, y, "--json", *(["--dem", FOLDER / dem] if dem else []))
    location = json.loads(out)
    return distance_m(location["lat"], location["lon"], point["lat"], point["lon"]), location["error_m"]


@pytest.mark.parametrize(("dem", "error_m", "radius_m"), [(TRUTH["p4rtk"]["dem"], 2.5, 15), (None, 12, 50)])
def test_photogrammetric_points_are_met_and_lie_inside_a_useful_radius(dem, error_m, radius_m):
    results = [error_and_radius_m(point, point["x"], point["y"], dem) for point in TRUTH["p4rtk"]["points"]]
    assert median(error for error, _ in results) <= error_m
    assert median(radius for _, radius in results) <= radius_m
    assert sum(error <= radius for error, radius in results) >= 0.9 * len(results)


@pytest.mark.parametrize(
    ("point", "centre", "within_m"),
    [
        (TRUTH["laser"][0], (320, 256), 1),
        (TRUTH["laser"][1], (320, 256), 1),
        (TRUTH["openathena"][0], (750, 422), 15),
        (TRUTH["openathena"][1], (320, 256), 1),
    ],
    ids=["H20N", "H20T", "Skydio 2", "Skydio X2"],
)
def test_reference_targets_are_met(point, centre, within_m):
    error_m, radius_m = error_and_radius_m(point, *centre, point.get("dem"))
    assert error_m <= min(within_m, radius_m)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((SKYDIO, 750, 422, "--dem", FOLDER / "skydio2_catalina_dem.tif"), "m, on the terrain"),
        ((SKYDIO, 750, 0), "Bearing 128° ± 7° from 32.518935, -110.924547"),
        ((sample("drone/stills/canon_sx260_gps_only_resized.jpg"), 1, 1), "the drone's own position"),
    ],
)
def test_the_answer_says_how_it_was_found(arguments, words):
    assert words in run(*arguments)[0]


def test_a_model_of_somewhere_else_is_pointed_out():
    _, warning = run(SKYDIO, 750, 800, "--dem", FOLDER / "dji_p4rtk_dsm.tif")
    assert "does not cover" in warning


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((SKYDIO, 1501, 0), "outside the picture, which is 1500 x 844"),
        ((SKYDIO, "nan", 0), "outside the picture"),
        ((SKYDIO, 1, 1, "--dem", SKYDIO), "not a GeoTIFF"),
        ((FOLDER / "ground_truth.json", 1, 1), "not a picture"),
        ((sample("drone/stills/parrot_anafi_zero_gps_resized.jpg"), 1, 1), "no GPS fix"),
    ],
)
def test_what_cannot_be_located_fails_with_its_cause(arguments, cause):
    with pytest.raises(CommandError, match=cause):
        run(*arguments)
