from datetime import timedelta

import pytest
from django.utils import timezone
from shapely.geometry import shape

from inference.geo.earth import Place
from inference.geo.plane import to_metres
from monitor.exercise.removal import remove_exercises
from monitor.fleet.models import Drone, Fix
from tests.apps.scenes import ORIGIN
from tests.history.flying import shoot


@pytest.fixture
def poll(duty, monkeypatch):
    """Each poll comes later than the last, by default late enough for a fresh answer."""
    clock = [timezone.now()]
    monkeypatch.setattr("monitor.history.coverage.timezone", type("Clock", (), {"now": lambda: clock[0]}))

    def poll(kind, after_s=5):
        clock[0] += timedelta(seconds=after_s)
        return [each for each in duty.get("/api/v1/coverage").json()["features"] if each["properties"]["kind"] == kind]

    return poll


def area_m2(features):
    return sum(to_metres(shape(each["geometry"]), ORIGIN).area for each in features)


def test_overlapping_frames_count_once_and_later_ones_are_added(poll, drone, other_drone):
    assert poll("covered") == []
    shoot(drone, at=timezone.now())
    assert area_m2(poll("covered")) == pytest.approx(10_000, rel=0.01)
    shoot(other_drone, east=50, at=timezone.now())
    assert area_m2(poll("covered")) == pytest.approx(15_000, rel=0.01)


@pytest.mark.parametrize("unusable", [{"unseen": "too dark"}, {"archive": True}, {"at_s": -7200}, {"footprint": None}])
def test_ground_is_not_covered_by_a_frame_that_says_nothing_about_it_now(poll, drone, unusable):
    shoot(drone, at=timezone.now(), **unusable)
    assert poll("covered") == []


def test_a_footprint_whose_edges_cross_is_still_drawn(poll, drone):
    bow_tie = [ORIGIN.at(*point)[::-1] for point in ((0, 0), (100, 100), (100, 0), (0, 100), (0, 0))]
    shoot(drone, at=timezone.now(), footprint=bow_tie)
    assert area_m2(poll("covered")) == pytest.approx(5000, rel=0.01)


def test_a_track_joins_fixes_and_frames_in_capture_order_and_breaks_at_a_long_silence(poll, drone):
    now = timezone.now()
    for at_s, east, north in ((-10, 100, 100), (-30, 0, 0), (-1000, 900, 0), (-1010, 800, 0)):
        Fix.objects.create(drone=drone, at=now + timedelta(seconds=at_s), pose=ORIGIN.at(east, north)._asdict())
    shoot(drone, east=100, at=now, at_s=-20)

    tracks = poll("track")
    assert [track["properties"]["drone_id"] for track in tracks] == [drone.id] * 2
    points = [ORIGIN.offset_to(lat, lon) for lon, lat in tracks[1]["geometry"]["coordinates"]]
    assert [(round(east), round(north)) for east, north in points] == [(0, 0), (100, 0), (100, 100)]


def test_a_track_over_the_antimeridian_does_not_go_round_the_world(poll, drone):
    for east in (-200, 200):
        shoot(drone, east=east, at=timezone.now(), at_s=east / 20, origin=Place(-16.8, 180), footprint=None)
    assert shape(poll("track")[0]["geometry"]).length < 0.01


def test_coverage_fades_after_an_hour_and_goes_with_a_removed_exercise(poll, drone):
    for sender, east in ((drone, 0), (Drone.objects.create(name="Exercise 1", is_exercise=True), 500)):
        shoot(sender, east=east, at=timezone.now(), at_s=-10)
        shoot(sender, east=east, north=100, at=timezone.now())
    assert len(poll("track")) == 2
    remove_exercises()
    assert (len(poll("track")), area_m2(poll("covered"))) == (1, pytest.approx(20_000, rel=0.01))
    assert poll("covered", after_s=4000) == poll("track") == []


def test_consoles_that_poll_together_share_one_reading(poll, drone):
    shoot(drone, at=timezone.now())
    first = poll("covered")
    shoot(drone, east=500, at=timezone.now())
    assert poll("covered", after_s=1) == first != poll("covered")
