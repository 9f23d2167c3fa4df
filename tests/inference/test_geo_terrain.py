import math
import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import rasterio
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pyproj import CRS

from inference.geo import ElevationModel, Method, Terrain, TerrainError, locate
from inference.geo.earth import Place
from inference.geo.geoid import geoid_height_m
from inference.geo.optics import Optics
from inference.media.metadata import Laser
from tests.inference.drones import CENTRE, HERE, apart_m, dji, frame, local_grid, picture, read, write_dem
from tests.shared import sample

FIJI = Place(-16.8, 179.9999)
GEOID_M = geoid_height_m(*HERE)


@pytest.fixture
def country(tmp_path):
    def build(height_at, **grid):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.tif"
        return Terrain([write_dem(path, height_at, **{"crs": local_grid()} | grid)])

    return build


def plain(east, north):
    return 500


def north_m(location):
    return HERE.offset_to(location.lat, location.lon)[1]


def slope(east, north):
    return 500 + 0.2 * east - 0.1 * north


@pytest.fixture(scope="module")
def slopes(tmp_path_factory):
    """The same slope in several places, with a hole 40 m across at 100 m east."""
    folder = tmp_path_factory.mktemp("slopes")

    def holed(east, north):
        return np.where(np.hypot(east - 100, north) < 20, -32768, slope(east, north))

    places = (HERE, FIJI, Place(-33.9, 25.6), Place(69.6, 18.9))
    grid = {"cell": 2, "cells": 600, "nodata": -32768}
    paths = [write_dem(folder / f"{at.lat}.tif", holed, at, local_grid(at), **grid) for at in places]
    return places, Terrain(paths)


@settings(derandomize=True, deadline=None)
@given(
    st.integers(0, 3),
    st.floats(0, 360),
    st.floats(0, 400),
    st.floats(-15, 15),
    st.sampled_from([0, 180, 33]),
    st.booleans(),
)
def test_ground_to_pixel_to_terrain(slopes, index, azimuth, metres, aside, roll, past_nadir):
    places, terrain = slopes
    east, north = metres * math.sin(math.radians(azimuth)), metres * math.cos(math.radians(azimuth))
    toward = np.array([east, north, slope(east, north) - 700])
    pitch = math.degrees(math.atan2(toward[2], metres)) + aside
    yaw, pitch = ((azimuth + 180) % 360, -180 - pitch) if past_nadir else (azimuth, pitch)
    metadata = frame(places[index], alt_m=700, yaw=yaw, pitch=pitch, roll=roll)
    location = locate(metadata, *Optics(metadata.camera, metadata.pose).pixel(toward), terrain)
    in_the_hole = math.hypot(east - 100, north) < 26
    assert apart_m(location, places[index].at(east, north)) < (location.error_m if in_the_hole else 0.1)
    assert in_the_hole or location.method is Method.TERRAIN


@pytest.mark.parametrize(
    ("height", "grid"),
    [
        (500, {"crs": "EPSG:4326", "cell": 0.0003, "dtype": "int16"}),
        (500, {"crs": "EPSG:3857"}),
        (500, {"crs": "EPSG:26911", "cell": 0.9, "cells": 400}),
        (500, {"crs": "EPSG:32611+5773"}),
        (500 / 0.3048, {"crs": "EPSG:2229+6360"}),
        (500 / 0.3048, {"crs": "EPSG:2229", "unit": "ft"}),
        (500 / 0.3048, {"crs": "EPSG:2229", "unit": "ftUS"}),
        (500, {"crs": "EPSG:2229", "unit": "m"}),
        (500 + GEOID_M, {"crs": "EPSG:4979", "cell": 0.0003}),
        (500 + GEOID_M, {"crs": CRS("EPSG:32611").to_3d().to_wkt()}),
    ],
)
def test_any_grid_unit_and_datum_gives_the_same_place(country, height, grid):
    location = locate(frame(alt_m=600), *CENTRE, country(lambda east, north: height, **grid))
    assert (location.method, north_m(location)) == (Method.TERRAIN, pytest.approx(100, abs=0.1))


def test_a_grid_in_feet_must_say_what_its_heights_are_in(country):
    with pytest.raises(TerrainError, match="grid is in feet"):
        country(plain, crs="EPSG:2229")


def test_a_grid_may_run_across_the_antimeridian(country):
    terrain = country(plain, at=FIJI, crs="EPSG:4326", cell=0.0003)
    location = locate(frame(FIJI, alt_m=600, yaw=90), *CENTRE, terrain)
    assert (location.method, location.lon) == (Method.TERRAIN, pytest.approx(-179.99916, abs=1e-5))


@pytest.mark.parametrize(("lat", "lon", "metres"), [(48.14, 11.58, 45.5), (4.7, 78.8, -107), (-17, 179.99, 51.5)])
def test_the_geoid_matches_egm96(lat, lon, metres):
    assert geoid_height_m(lat, lon) == pytest.approx(metres, abs=0.3)


@pytest.mark.parametrize(
    ("ground_m", "grid"),
    [(500, {}), (500, {"crs": "EPSG:32611+5773", "cell": 0.5}), (500 + GEOID_M, {"crs": "EPSG:32611", "cell": 0.5})],
    ids=["published", "declared", "drone survey"],
)
def test_an_rtk_altitude_is_brought_to_the_models_datum(country, ground_m, grid):
    metadata = read(picture(xmp=dji(0, -45, AbsoluteAltitude=530 + GEOID_M, RtkFlag=50)))
    location = locate(metadata, 200, 150, country(lambda east, north: ground_m, **grid))
    assert north_m(location) == pytest.approx(30, abs=0.1)


def test_a_model_in_an_unexpected_datum_is_given_away_by_the_take_off_point(country):
    metadata = read(picture(xmp=dji(0, -45, AbsoluteAltitude=600 + GEOID_M, RelativeAltitude=100, RtkFlag=50)))
    sound, mistaken = (
        locate(metadata, 200, 150, country(plain, crs="EPSG:32611", cell=cell, cells=600)) for cell in (1, 0.5)
    )
    assert sound.error_m < 10
    assert 30 < apart_m(sound, mistaken) < mistaken.error_m


@pytest.mark.parametrize("absolute_m", [1.2, 3000])
def test_an_absurd_barometric_altitude_gives_way_to_the_height(country, absolute_m):
    metadata = read(picture(xmp=dji(0, -45, AbsoluteAltitude=absolute_m, RelativeAltitude=100)))
    assert north_m(locate(metadata, 200, 150, country(plain))) == pytest.approx(100, abs=0.1)


def test_the_height_counts_from_the_take_off_point_and_an_unknown_one_widens_the_circle(country):
    terrain, home = country(lambda east, north: 500 + 0.2 * east), HERE.at(-200, 0)
    known = locate(frame(height_m=100, home_lat=home.lat, home_lon=home.lon), *CENTRE, terrain)
    unknown = locate(frame(height_m=100), *CENTRE, terrain)
    assert north_m(known) == pytest.approx(60, abs=0.1)
    assert 3 * known.error_m < unknown.error_m > apart_m(known, unknown)


def test_the_laser_pins_the_camera_to_the_terrain(country):
    metadata = frame(alt_m=900, pitch=-90, hfov=90)
    metadata = replace(metadata, pose=replace(metadata.pose, laser=Laser(100)))
    location = locate(metadata, 2000, 500, country(lambda east, north: 500 - 0.4 * north))
    assert (location.method, north_m(location)) == (Method.LASER, pytest.approx(62.5, abs=0.1))


def test_the_first_ridge_stops_the_ray_and_clipping_its_crest_widens_the_circle(country):
    terrain = country(lambda east, north: 500 + np.maximum(60 - abs(north - 205) / 2, 0))
    flank, crest = (locate(frame(alt_m=600, pitch=pitch), *CENTRE, terrain) for pitch in (-25, -11.5))
    assert north_m(flank) < north_m(crest) < 205
    assert flank.error_m < 30
    assert crest.error_m > 280  # the plain behind begins 490 m out


def test_a_mountain_above_the_drone_is_ground_and_the_sky_over_it_is_not(country):
    terrain = country(lambda east, north: 500 + np.clip(north - 200, 0, 300))
    assert north_m(locate(frame(alt_m=600, pitch=5), *CENTRE, terrain)) == pytest.approx(328.8, abs=0.1)
    assert locate(frame(alt_m=600, pitch=30), *CENTRE, terrain).method is Method.BEARING


@pytest.mark.parametrize("missing", [np.nan, -32768, -3.4e38])
def test_past_the_data_the_ground_is_carried_on_level(country, missing):
    terrain = country(lambda east, north: np.where(north < 150, 500, missing))
    location = locate(frame(alt_m=600, pitch=-20), *CENTRE, terrain)
    assert (location.method, north_m(location)) == (Method.FLAT, pytest.approx(274.7, abs=0.1))
    assert location.error_m > locate(frame(alt_m=600, pitch=-20), *CENTRE, country(plain)).error_m


def test_terrain_somewhere_else_changes_nothing(country):
    metadata = frame(FIJI, height_m=100, alt_m=600)
    assert locate(metadata, *CENTRE, country(plain)) == locate(metadata, *CENTRE)


def test_the_finest_model_answers_and_a_coarser_one_fills_its_holes(tmp_path):
    coarse = write_dem(tmp_path / "coarse.tif", plain, cell=30)
    fine = write_dem(tmp_path / "fine.tif", lambda east, north: np.where(east < 0, 510, np.nan), cell=2)
    terrain = pickle.loads(pickle.dumps(Terrain([coarse, fine])))
    assert terrain.heights(*HERE.moved([-50, 50, 9000], [0, 0, 0])).metres == pytest.approx(
        [510, 500, np.nan], nan_ok=True
    )


def test_a_model_reports_its_bounds_and_resolution():
    model = ElevationModel(sample("drone/geolocation/south_africa_hilly_24m_compound_crs.tif"))
    west, south, east, north = model.bounds
    assert model.resolution_m == pytest.approx(24, abs=0.1)
    assert 24 < west < east < 26
    assert -34.5 < south < north < -33


def test_a_huge_model_is_never_loaded_whole(tmp_path):
    grid = {"crs": local_grid(), "transform": rasterio.transform.from_origin(-5000, 5000, 1, 1), "nodata": 0}
    layout = {"width": 10_000, "height": 10_000, "count": 1, "dtype": "float32", "tiled": True, "sparse_ok": True}
    with rasterio.open(tmp_path / "huge.tif", "w", **grid, **layout) as file:
        file.write(np.full((600, 600), 500, "float32"), 1, window=((4700, 5300), (4700, 5300)))
    tracemalloc.start()
    location = locate(frame(alt_m=600), *CENTRE, Terrain([tmp_path / "huge.tif"]))
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert location.method is Method.TERRAIN
    assert peak_bytes < 10e6


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "no such file"),
        (lambda path: path.write_text("height"), "not a GeoTIFF"),
        (lambda path: Image.new("F", (9, 9)).save(path), "no coordinate system"),
        (lambda path: write_dem(path, plain, count=3, dtype="uint16"), "a picture, not heights"),
        (lambda path: path.write_bytes(write_dem(path, plain).read_bytes()[:50_000]), "cut short|not a GeoTIFF"),
        (lambda path: rasterio.open(write_dem(path, plain), "r+").__setattr__("crs", "EPSG:4326"), "outside its coord"),
    ],
)
def test_an_unusable_file_is_refused_with_its_cause(tmp_path, make, cause):
    make(tmp_path / "dem.tif")
    with pytest.raises(TerrainError, match=f"dem.tif: .*({cause})"):
        Terrain([tmp_path / "dem.tif"])
