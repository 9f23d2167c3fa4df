import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pyproj import Geod

from inference.geo import Method, distance_m, footprint, locate, locate_box
from inference.geo.earth import Place
from inference.geo.optics import Optics
from inference.geo.types import radius_90
from inference.media.metadata import Laser, Lens, Overrides, metadata_for
from tests.inference.drones import CENTRE, HERE, SIZE, apart_m, dji, frame, picture, read

seeded = settings(derandomize=True, deadline=None)
WGS84 = Geod(ellps="WGS84")
places = st.builds(
    Place, st.floats(-89, -1) | st.floats(1, 89), st.floats(-180, 180) | st.sampled_from([179.9999, -180])
)
PHANTOM = Lens((2670, 2665), "calibration", 0.005, (-3, 17), (-0.267, 0.112, -0.033), (0.0009, 0.0001))
LENSES = [PHANTOM, Lens((3000, 3000), "given", 0.03), Lens((1300, 1300), "sensor", 0.08, fisheye=True)]


def offset(location):
    return pytest.approx(HERE.offset_to(location.lat, location.lon), abs=0.05)


def ranged(range_m, **form):
    metadata = frame(**form)
    return replace(metadata, pose=replace(metadata.pose, laser=Laser(range_m)))


@seeded
@given(places, st.floats(0, 360), st.floats(0, 20_000))
def test_offsets_and_distances_agree_with_the_geodesic(place, azimuth, metres):
    lon, lat, _ = WGS84.fwd(place.lon, place.lat, azimuth, metres)
    there = place.at(metres * math.sin(math.radians(azimuth)), metres * math.cos(math.radians(azimuth)))
    assert WGS84.inv(lon, lat, there.lon, there.lat)[2] < 0.5
    assert distance_m(*place, lat, lon) == pytest.approx(metres, abs=0.5)


@seeded
@given(
    drone=places,
    attitude=st.tuples(st.floats(0, 360), st.floats(-130, -50), st.sampled_from([0, 180]) | st.floats(-180, 180)),
    target=st.tuples(st.floats(0, 360), st.floats(0, 60)),
    lens=st.sampled_from(LENSES),
    orientation=st.integers(1, 8),
    upright=st.booleans(),
)
def test_ground_to_pixel_to_ground(drone, attitude, target, lens, orientation, upright):
    (yaw, pitch, roll), (azimuth, metres) = attitude, target
    metadata = frame(drone, height_m=100, yaw=yaw, pitch=pitch, roll=roll)
    camera, pose = replace(metadata.camera, lens=lens, orientation=orientation), replace(metadata.pose, upright=upright)
    toward = np.array([metres * math.sin(math.radians(azimuth)), metres * math.cos(math.radians(azimuth)), -100])
    x, y = Optics(camera, pose).pixel(toward)
    assume(math.dist((x, y), CENTRE) < 2300)
    location = locate(replace(metadata, camera=camera, pose=pose), x, y)
    lon, lat, _ = WGS84.fwd(drone.lon, drone.lat, azimuth, metres)
    assert WGS84.inv(lon, lat, location.lon, location.lat)[2] < 0.05
    assert abs(location.lon) <= 180


@pytest.mark.parametrize(
    ("attitude", "pixel", "east_north"),
    [
        ((90, -45, 0), CENTRE, (100, 0)),
        ((0, -90, 0), (3000, 1500), (50, 0)),
        ((0, -90, 0), (2000, 500), (0, 50)),
        ((0, -90, 90), (3000, 1500), (0, -50)),
        ((180, -90, 180), (3000, 500), (50, 50)),
        ((0, -135, 0), CENTRE, (0, -100)),
        ((180, -45, 180), (2000, 2500), (0, -300)),
    ],
)
def test_angles_mean_what_the_form_says(attitude, pixel, east_north):
    yaw, pitch, roll = attitude
    assert offset(locate(frame(height_m=100, hfov=90, yaw=yaw, pitch=pitch, roll=roll), *pixel)) == east_north


@pytest.mark.parametrize(
    ("orientation", "pixel"), [(1, (300, 50)), (2, (100, 50)), (3, (100, 250)), (6, (250, 300)), (8, (50, 100))]
)
def test_turning_a_picture_does_not_move_what_it_shows(orientation, pixel):
    turned, stored = (read(picture(xmp=dji(RelativeAltitude=100), orientation=each)) for each in (orientation, 1))
    assert apart_m(locate(turned, *pixel), locate(stored, 300, 50)) < 0.01


def test_given_angles_describe_the_upright_picture():
    metadata = read(picture("Apple", orientation=6), height_m=100, yaw=0, pitch=-90, hfov=90)
    assert offset(locate(metadata, 300, 200)) == (100, 0)


def test_no_fix_gives_no_location():
    assert locate(metadata_for(SIZE, Overrides(yaw=0, pitch=-45, height_m=100)), *CENTRE) is None


@pytest.mark.parametrize("form", [{"pitch": 5}, {"pitch": 0}, {"pitch": -0.5}, {"height_m": None}, {"height_m": 0}])
def test_a_ray_with_no_believable_end_gives_a_bearing(form):
    location = locate(frame(**{"height_m": 100, "yaw": 300} | form), *CENTRE)
    assert (location.method, location.lat, location.lon, location.error_m) == (Method.BEARING, None, None, None)
    assert (location.origin_lat, location.origin_lon, location.bearing_deg) == pytest.approx((*HERE, 300))


@pytest.mark.parametrize(
    ("form", "least_m", "most_m"),
    [({"pitch": None}, 1000, 1000), ({"yaw": None, "height_m": 100}, 100, 200), ({"pitch": -85}, 18, 40)],
)
def test_the_drones_own_position_is_labelled_and_its_circle_reaches_the_target(form, least_m, most_m):
    location = locate(frame(**form), *CENTRE)
    assert (location.method, location.lat, location.lon) == (Method.DRONE, *HERE)
    assert least_m <= location.error_m <= most_m


@pytest.mark.parametrize(
    "worse", [{"height_m": 300}, {"pitch": -20}, {"home_lat": None, "home_lon": None}, {"hfov": None}]
)
def test_the_radius_grows_with_each_kind_of_doubt(worse):
    form = {"height_m": 100, "home_lat": HERE.lat, "home_lon": HERE.lon}
    assert locate(frame(**form | worse), 3500, 1500).error_m > 1.15 * locate(frame(**form), 3500, 1500).error_m


@pytest.mark.parametrize("ratio", [0, 0.3, 0.6, 1])
def test_the_radius_holds_nine_in_ten_of_an_ellipse(ratio):
    points = np.random.default_rng(0).normal(size=(50_000, 2)) * (1, ratio)
    assert np.mean(np.hypot(*points.T) <= radius_90(ratio, 1)) == pytest.approx(0.9, abs=0.006)


def test_the_laser_outranks_the_height_and_is_trusted_less_away_from_its_spot():
    metadata = ranged(70, height_m=95, pitch=-90, hfov=90)
    centre, edge = locate(metadata, *CENTRE), locate(metadata, 4000, 1500)
    assert (edge.method, offset(edge)) == (Method.LASER, (70, 0))
    assert edge.error_m > 2 * centre.error_m


def test_the_laser_places_a_hillside_above_the_drone():
    assert offset(locate(ranged(1000, pitch=10), *CENTRE)) == (0, 984.81)


@pytest.mark.parametrize(
    ("label", "metadata", "expected"),
    [
        ("fire", frame(height_m=100, pitch=-20), (2000, 1600)),
        ("heat", frame(height_m=100, pitch=-20), (2000, 1500)),
        ("smoke", frame(height_m=100, pitch=-20), (2000, 1700)),
        ("smoke", frame(height_m=100, pitch=-20, roll=180), (2000, 1300)),
        ("smoke", frame(height_m=100, pitch=-20, roll=90), (2100, 1500)),
        ("smoke", frame(height_m=100, pitch=-90), (2000, 1500)),
    ],
)
def test_the_aim_is_at_the_base_whichever_way_is_down(label, metadata, expected):
    assert apart_m(locate_box(metadata, label, (1900, 1300, 2100, 1700)), locate(metadata, *expected)) < 0.01


def test_a_wide_plume_has_a_wider_circle():
    narrow, wide = (
        locate_box(frame(height_m=100, pitch=-90), "smoke", (2000 - r, 1400, 2000 + r, 1600)) for r in (20, 1500)
    )
    assert wide.error_m > 3 * narrow.error_m


def test_a_nadir_footprint_is_the_rectangle_under_the_drone():
    ring = footprint(frame(height_m=100, pitch=-90, hfov=90))
    assert ring[0] == ring[-1]
    corners = [HERE.offset_to(lat, lon) for lon, lat in ring[:-1:2]]
    assert np.round(corners).tolist() == [[-100, -75], [100, -75], [100, 75], [-100, 75]]


def test_a_footprint_stops_short_of_the_horizon():
    reaches = [distance_m(*HERE, lat, lon) for lon, lat in footprint(frame(height_m=100, pitch=0))]
    assert max(reaches) == pytest.approx(2000, abs=1)


@pytest.mark.parametrize("form", [{"pitch": 40}, {"pitch": None}, {"yaw": None}, {"height_m": None}])
def test_a_frame_that_cannot_be_placed_covers_nothing(form):
    assert footprint(frame(**{"height_m": 100} | form)) is None


def test_a_footprint_does_not_go_round_the_world():
    lons = [lon for lon, _ in footprint(frame(Place(-17, 179.9999), height_m=100, pitch=-90))]
    assert min(lons) < 180 < max(lons) < min(lons) + 0.01


def test_gdal_and_proj_are_not_loaded_until_there_is_terrain():
    code = "import sys, inference.geo as geo; geo.Terrain([]); print({'rasterio', 'pyproj'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
