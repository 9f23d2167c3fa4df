import numpy as np
import pytest

from inference.media.frame import Modality
from inference.media.still import open_still
from inference.serving.hotspots import find_hotspots
from tests.inference.pictures import dji_rjpeg, encode, ground, with_heat
from tests.shared import sample

FIRES = {"flame3_m2ea_willamette_00001.celsius.tiff": 500.0, "flame3_m30t_sycan_00006_clipped.celsius.tiff": 187.4}


def in_celsius(readings):
    return open_still(encode(readings.astype(np.float32), "TIFF"))


def in_counts(readings):
    return open_still(encode(readings.astype(np.uint16), "TIFF"), modality=Modality.THERMAL)


@pytest.mark.parametrize(("name", "peak_c"), FIRES.items())
def test_real_fires_alert_clipped_or_not(name, peak_c):
    hottest = max(find_hotspots(open_still(sample(f"drone/thermal/{name}"))), key=lambda hotspot: hotspot.peak_c)
    assert (hottest.fire_like, hottest.peak_c) == (True, peak_c)


@pytest.mark.parametrize("name", FIRES)
def test_real_fires_alert_on_an_unknown_scale_too(name):
    celsius = open_still(sample(f"drone/thermal/{name}")).thermal.celsius
    hotspots = find_hotspots(in_counts((celsius + 273.15) * 17))
    assert {(hotspot.fire_like, hotspot.peak_c) for hotspot in hotspots} == {(True, None)}


def test_no_other_real_file_alerts():
    paths = [path for path in sample("drone/thermal").iterdir() if path.suffix != ".json"]
    assert {path.name for path in paths if find_hotspots(open_still(path))} == set(FIRES)


@pytest.mark.parametrize(
    ("ground_c", "peak_c", "radius", "fire_like"),
    [
        (20, 400, 3, True),
        (10, 300, 0.6, True),
        (5, 100, 2, True),
        (75, 135, 3, True),
        (60, 95, 10, False),
        (20, 81, 10, False),
        (8, 30, 2, False),
    ],
    ids=["flame", "smaller than a pixel", "ember at night", "on hot ground", "roof", "roof in grass", "stump"],
)
def test_only_fire_like_heat_is_reported_on_patrol(ground_c, peak_c, radius, fire_like):
    frame = in_celsius(with_heat(ground(ground_c), peak_c - ground_c, radius=radius))
    (hotspot,) = find_hotspots(frame, mop_up=True)
    assert hotspot.fire_like == (hotspot.score >= 0.5) == fire_like
    assert hotspot.peak_c == pytest.approx(peak_c, abs=3)
    assert hotspot.peak_xy == pytest.approx((200.5, 100.5), abs=1.5)
    assert find_hotspots(frame) == ([hotspot] if fire_like else [])


def test_a_fire_that_fills_the_frame_needs_no_contrast():
    (hotspot,) = find_hotspots(in_celsius(np.minimum(ground(150, variation=20), 150)))
    assert (hotspot.box_xyxy, hotspot.fire_like, hotspot.saturated) == ((0, 0, 320, 256), True, True)


@pytest.mark.parametrize("xy", [(50, 60), (0, 0), (319, 100)])
@pytest.mark.parametrize(
    ("make", "level", "stuck"), [(in_celsius, 20, 600), (in_celsius, 20, -200), (in_counts, 8000, 16383)]
)
def test_one_dead_pixel_is_not_a_hotspot(make, level, stuck, xy):
    readings = ground(level)
    readings[xy[::-1]] = stuck
    assert find_hotspots(make(readings), mop_up=True) == []


def test_a_fire_smaller_than_a_pixel_is_not_a_dead_one():
    readings = ground(20)
    readings[99:102, 99:102] += 380 * np.outer(*[[0.085, 1, 0.085]] * 2).astype(np.float32)
    assert [hotspot.fire_like for hotspot in find_hotspots(in_celsius(readings))] == [True]


def test_ground_is_not_hot_for_lying_under_a_cold_sky():
    celsius = ground(25)
    celsius[:80] = -40
    assert find_hotspots(in_celsius(celsius), mop_up=True) == []


def test_a_person_on_a_still_night_is_not_a_fire_on_an_unknown_scale():
    (hotspot,) = find_hotspots(in_counts(with_heat(ground(8000, variation=20), 600)), mop_up=True)
    assert not hotspot.fire_like


def test_separate_fires_are_listed_strongest_first():
    celsius = with_heat(with_heat(ground(), 150, xy=(40, 40)), 400, xy=(250, 200))
    assert [hotspot.peak_xy for hotspot in find_hotspots(in_celsius(celsius))] == [(250.5, 200.5), (40.5, 40.5)]


def test_places_are_in_the_pixels_of_an_enlarged_picture():
    celsius = with_heat(ground(), 300)
    (plain,), (enlarged,) = (find_hotspots(open_still(dji_rjpeg(celsius, size_wh=(320 * n, 256 * n)))) for n in (1, 2))
    assert enlarged.peak_xy == (401, 201)
    assert enlarged.box_xyxy == tuple(2 * edge for edge in plain.box_xyxy)
    assert enlarged.area_px == 4 * plain.area_px


def test_a_palette_picture_has_no_hotspots():
    frame = open_still(sample("drone/thermal/flame3_m2ea_willamette_00001.palette.jpg"))
    assert find_hotspots(frame, mop_up=True) == []
