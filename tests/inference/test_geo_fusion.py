import math

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from inference.geo import Location, Method, bearing_passes, fuse, locate
from inference.geo.earth import Place
from tests.inference.drones import CENTRE, HERE, apart_m, frame

FIRE = HERE


def seen_from(east, north, *, compass=0.0, height_m=100.0, believed_m=None, fire=FIRE):
    """The fire, located by a drone that looks straight at it."""
    pitch = -math.degrees(math.atan2(height_m, math.hypot(east, north)))
    yaw = (math.degrees(math.atan2(-east, -north)) + compass) % 360
    return locate(frame(fire.at(east, north), height_m=believed_m or height_m, yaw=yaw, pitch=pitch), *CENTRE)


def bearing_from(east, north, **how):
    return seen_from(east, north, height_m=0, **how)


def fix(east, north, error_m=20.0):
    return Location(Method.FLAT, *FIRE.at(east, north), error_m, *FIRE)


def drone_at(east, north):
    return locate(frame(FIRE.at(east, north), pitch=None), *CENTRE)


def one_flight(locations):
    return [(location, "flight") for location in locations]


def own_flights(locations):
    return [(location, index) for index, location in enumerate(locations)]


def test_one_sighting_is_its_own_estimate():
    sighting = seen_from(150, -80)
    estimate = fuse([(sighting, None)])
    assert apart_m(estimate, sighting) < 0.01
    assert estimate.error_m == pytest.approx(sighting.error_m, abs=0.01)


def test_one_flights_frames_tighten_the_circle_only_a_little():
    frames = [fix(*noise) for noise in np.random.default_rng(0).normal(0, 4, (300, 2))]
    assert 16 < fuse(one_flight(frames)).error_m < 20


def test_separate_flights_tighten_it_down_to_a_floor():
    assert fuse(own_flights([fix(0, 0)] * 4)).error_m == pytest.approx(10)
    assert fuse(own_flights([fix(0, 0)] * 300)).error_m == pytest.approx(6)


def test_one_close_look_is_not_drowned_by_many_distant_ones():
    close = seen_from(20, 0)
    estimate = fuse(one_flight([seen_from(600, 0, believed_m=130)] * 299 + [close]))
    assert apart_m(estimate, FIRE) < 2
    assert estimate.error_m < 1.05 * close.error_m


def test_two_long_ellipses_meet_where_they_cross():
    estimate = fuse(own_flights([seen_from(800, 0, believed_m=160), seen_from(0, 800, believed_m=160)]))
    assert apart_m(estimate, FIRE) < 30
    assert estimate.error_m < 250


@pytest.mark.parametrize("flights", [one_flight, own_flights])
@pytest.mark.parametrize("fire", [FIRE, Place(-16.8, 179.999)])
def test_bearings_from_different_places_triangulate(flights, fire):
    estimate = fuse(flights([bearing_from(-1000, 0, fire=fire)] * 50 + [bearing_from(300, -1000, fire=fire)]))
    assert apart_m(estimate, fire) < 1
    assert 100 < estimate.error_m < 260


@pytest.mark.parametrize(
    "bearings",
    [
        [],
        [bearing_from(-1000, 0)],
        [bearing_from(-1000, 3, compass=10), bearing_from(-1000, -3, compass=-10)],
        [bearing_from(-2000, 40), bearing_from(-2000, -40)],
        [bearing_from(-1000, 0, compass=180), bearing_from(0, -1000)],
    ],
    ids=["none", "one", "from one spot", "nearly parallel", "crossing behind"],
)
def test_bearings_that_do_not_truly_cross_give_no_position(bearings):
    assert fuse(own_flights(bearings)) is None


def test_a_drones_position_neither_moves_nor_tightens_a_ground_fix():
    assert fuse(own_flights([fix(0, 0, 1500)] + [drone_at(300, 0)] * 20)) == fuse(own_flights([fix(0, 0, 1500)]))


def test_drone_positions_alone_stay_as_vague_as_one():
    estimate = fuse(own_flights([drone_at(east, 0) for east in range(20)]))
    assert (estimate.drone_only, estimate.error_m) == (True, drone_at(0, 0).error_m)


@pytest.mark.parametrize("flights", [one_flight, own_flights])
@pytest.mark.parametrize("outlier", [fix(900, 0, error_m=3), fix(8e6, 0), bearing_from(-500, 0, compass=70)])
def test_an_outlier_is_outvoted(flights, outlier):
    estimate = fuse(flights([outlier, fix(3, 0), fix(-3, 0), fix(0, 3), fix(0, -3)]))
    assert apart_m(estimate, FIRE) < 1
    assert estimate.error_m < 20


def test_when_flights_disagree_the_circle_holds_both():
    estimate = fuse([(fix(0, 0), "long")] * 300 + [(fix(400, 0), "short")])
    assert apart_m(estimate, FIRE) < 1
    assert estimate.error_m == pytest.approx(400, abs=1)


@pytest.mark.parametrize("flight_count", [1, 3])
def test_the_circle_holds_the_fire_although_each_flight_has_its_own_bias(flight_count):
    random, held = np.random.default_rng(0), []
    for _ in range(60):
        observations = []
        for flight in range(flight_count):
            compass, height_m = random.normal(0, 4), random.normal(100, 20)
            for east, north in np.linspace(*random.uniform(-300, 300, (2, 2)), 5):
                observations.append((seen_from(east, north, compass=compass, believed_m=height_m), flight))
        estimate = fuse(observations)
        held.append(apart_m(estimate, FIRE) <= estimate.error_m)
    assert np.mean(held) >= 0.85


offsets = st.floats(-5000, 5000)
sightings = (
    st.builds(fix, offsets, offsets, st.floats(0.5, 3000))
    | st.builds(bearing_from, offsets, offsets, compass=st.floats(-180, 180))
    | st.builds(seen_from, offsets, offsets, compass=st.floats(-30, 30))
)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(sightings, st.integers(0, 2)), max_size=6))
@example([(fix(0, 0, 1), 0), (fix(0, 2801, 672), 0), (fix(0, 3644, 495), 0), (bearing_from(0, 2793), 0)])
def test_any_mix_of_sightings_gives_a_real_place_or_none(observations):
    estimate = fuse(observations)
    if estimate is None:
        assert all(location.method is Method.BEARING for location, _ in observations)
    else:
        assert 0 < estimate.error_m < 1e5
        assert apart_m(estimate, FIRE) < 40_000


@pytest.mark.parametrize(
    ("east", "north", "error_m", "passes"),
    [
        (0, 0, 0, True),
        (0, 100, 0, True),
        (0, 300, 20, False),
        (0, 300, 300, True),
        (-2000, 0, 50, False),
        (4e4, 0, 0, False),
    ],
)
def test_a_bearing_passes_what_lies_ahead_within_both_errors(east, north, error_m, passes):
    assert bearing_passes(bearing_from(-1000, 0), *FIRE.at(east, north), error_m) is passes
