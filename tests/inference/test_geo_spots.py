import random

import pytest
import shapely

from inference.geo.earth import Place
from inference.geo.plane import to_metres
from inference.geo.spots import Patch, Spots, outline_of

ORIGIN = Place(39.2, -8.4)


def patch(east, north, error_m=15, radius_m=0.5, peak_c=None):
    return Patch(*ORIGIN.at(east, north), error_m, radius_m, peak_c)


@pytest.mark.parametrize("seed", range(5))
def test_stumps_closer_together_than_the_error_stay_apart_and_are_counted_once(seed):
    chance = random.Random(seed)
    stumps = [
        (12 * column + chance.uniform(-3, 3), 12 * row + chance.uniform(-3, 3))
        for column in range(4)
        for row in range(3)
    ]
    spots = Spots()
    for _ in range(30):
        east, north = chance.gauss(0, 5), chance.gauss(0, 5)
        spots.add([patch(x + east + chance.gauss(0, 0.3), y + north + chance.gauss(0, 0.3)) for x, y in stumps])
    assert [spot.count for spot in spots.spots] == [30] * 12


def test_a_spot_keeps_its_hottest_reading_and_its_surest_place():
    spots = Spots()
    for each in (patch(20, 0, 40, peak_c=310), patch(0, 0, 5, peak_c=120), patch(-15, 0, 40)):
        spots.add([each])
    assert spots.spots == [Patch(*ORIGIN.at(0, 0), 5, 0.5, 310, 3)]


def test_one_frame_that_boxes_a_fire_in_two_does_not_make_two_fires_of_it():
    spots = Spots([patch(-5, 16, 53, 33)])
    spots.add([patch(-6, -37, 46, 20), patch(35, 28, 58, 7)])
    for east, north in [(20, 20), (0, -25), (-20, 0)] * 10:
        spots.add([patch(east, north, 55, 33)])
    assert sorted(round(spot.radius_m) for spot in spots.spots) == [7, 33]


def test_pieces_of_a_known_fire_add_up_to_its_size():
    spots = Spots([patch(0, 0, 50, 30)])
    for _ in range(20):
        spots.add([patch(-20, 0, 50, 30), patch(25, 0, 50, 40)])
    assert [round(spot.radius_m) for spot in spots.spots] == [50]


@pytest.mark.parametrize(("gap_m", "parts"), [(2, 1), (40, 2)])
def test_an_outline_bridges_only_small_gaps(gap_m, parts):
    outline = to_metres(outline_of([patch(0, 0, radius_m=10), patch(20 + gap_m, 0, radius_m=10)]), ORIGIN)
    assert shapely.get_num_geometries(outline) == parts
    assert 600 < outline.area < 800
