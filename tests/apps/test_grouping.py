import random

import pytest

from inference.geo import distance_m
from inference.media.frame import Modality
from monitor.fleet.models import Drone
from monitor.incidents import actions
from monitor.incidents.models import Incident, Sighting, review_list
from tests.apps.scenes import NOON, ORIGIN, bearing, event_types, ground, report, seen, under_the_drone


def miss_m(incident, east=0, north=0):
    return distance_m(incident.lat, incident.lon, *ORIGIN.at(east, north))


def test_a_clear_frame_makes_nothing(drone):
    assert report(drone).verdict == "clear"
    assert event_types() == []


@pytest.mark.parametrize(
    ("first", "second", "incidents"),
    [
        pytest.param(ground(), ground(140), 1, id="within the merge distance"),
        pytest.param(ground(), ground(300, error_m=30), 2, id="two well placed fires"),
        pytest.param(ground(), ground(300, error_m=400), 1, id="a vague look at a known fire"),
        pytest.param(ground(error_m=900), ground(400), 2, id="a vague incident swallows no sharp fire"),
        pytest.param(ground(), ground(1500, error_m=3000), 2, id="vagueness reaches only so far"),
        pytest.param(under_the_drone(), under_the_drone(400), 2, id="drone positions apart"),
        pytest.param(under_the_drone(), ground(50), 1, id="a fix near where a drone saw fire"),
        pytest.param(ground(), bearing((0, -2000), (0, 0)), 1, id="a bearing through a fire"),
        pytest.param(ground(), bearing((0, -2000), (1500, 0)), 2, id="a bearing past a fire"),
        pytest.param(bearing((0, -2000), (0, 0)), ground(), 1, id="a fire on a bearing"),
        pytest.param(bearing((0, 0), (0, 900)), bearing((0, 700), (0, 900)), 1, id="flying along a bearing"),
        pytest.param(bearing((0, 0), (0, 900)), bearing((50, 0), (900, 0)), 2, id="bearings that part"),
        pytest.param(None, ground(), 2, id="no position says nothing about a placed fire"),
    ],
)
def test_two_drones_sightings_share_an_incident_only_if_they_could_be_one_fire(
    drone, other_drone, first, second, incidents
):
    report(drone, seen(first))
    report(other_drone, seen(second), at_s=5)
    assert Incident.objects.count() == incidents


def test_three_drones_and_300_frames_of_one_fire_give_one_alarm_and_a_tighter_but_honest_position(operator):
    chance = random.Random(2)
    drones = [Drone.objects.create(name=name) for name in "abc"]
    compass_errors = [(chance.gauss(0, 22), chance.gauss(0, 22)) for _ in drones]
    for second in range(300):
        east, north = (shared + chance.gauss(0, 8) for shared in compass_errors[second % 3])
        flame = seen(ground(east, north, 50), radius_m=chance.uniform(6, 14))
        report(
            drones[second % 3], flame, seen(ground(east, north + 40, 70), "smoke", box=(90, 0, 260, 130)), at_s=second
        )
        if second == 1:
            actions.judge(claimed(operator), operator, "wildfire")

    incident = Incident.objects.get()
    assert [each for each in event_types() if each in ("incident.opened", "incident.alarmed")] == ["incident.opened"]
    assert incident.sighting_count == 300
    assert miss_m(incident) < 1.5 * incident.error_m  # the radius itself is missed one time in ten
    assert 20 < incident.error_m < 45


def test_a_vague_sighting_between_two_fires_does_not_chain_them(drone):
    for location in (ground(), ground(400), ground(190, error_m=450), ground(400)):
        report(drone, seen(location))
    first, second = Incident.objects.order_by("id")
    assert miss_m(first) < 5
    assert miss_m(second, 400) < 5


@pytest.mark.parametrize(
    "sightings",
    [
        [seen(ground()), seen(ground(400), weak=True), seen(ground(100, error_m=350), "smoke"), seen(ground(400))],
        [seen(ground(error_m=30)), seen(ground(155, error_m=70)), seen(ground(300, error_m=30))],
    ],
    ids=["through a weak sighting", "through a vague hotspot"],
)
def test_two_fires_are_not_chained(drone, sightings):
    for second, each in enumerate(sightings):
        report(drone, each, at_s=second)
    first, second = Incident.objects.order_by("id")
    assert miss_m(first) < first.error_m
    assert distance_m(second.lat, second.lon, sightings[-1].location.lat, sightings[-1].location.lon) < 5


def test_bearings_from_two_places_triangulate(drone, other_drone):
    report(drone, seen(bearing((-1500, -1500), (0, 0)), "smoke"))
    assert Incident.objects.get().lat is None
    report(other_drone, seen(bearing((1500, -1500), (0, 0)), "smoke"))

    incident = Incident.objects.get()
    assert incident.method == "triangulated"
    assert miss_m(incident) < 10 < incident.error_m


def test_with_no_position_a_drone_adds_to_its_last_incident_until_a_minute_passes(drone, other_drone):
    for sender, at_s in ((drone, 0), (drone, 50), (drone, 100), (other_drone, 100), (drone, 161)):
        report(sender, seen(), at_s=at_s)
    assert [incident.sighting_count for incident in Incident.objects.order_by("id")] == [3, 1, 1]


def test_a_moving_drone_with_no_camera_angles_does_not_alarm_every_few_frames(drone):
    for step in range(10):
        report(drone, seen(under_the_drone(60 * step)), at_s=4 * step)
    assert Incident.objects.get().method == "drone"


def test_a_flame_places_the_smoke_over_it_and_smoke_does_not_join_two_flames(drone):
    smoke = seen(ground(0, 900), "smoke", box=(0, 0, 1000, 500))
    report(drone, smoke, seen(ground(-300), box=(50, 480, 90, 520)), seen(ground(300), box=(900, 480, 950, 520)))

    west, east = Incident.objects.order_by("lon")
    assert max(miss_m(west, -300), miss_m(east, 300)) < 1
    assert {*west.labels, *east.labels} == {"fire", "smoke"}


@pytest.mark.parametrize(("plume", "fires"), [((450, 200, 650, 400), 1), ((480, 360, 520, 400), 2)])
def test_the_top_of_a_plume_joins_the_flame_under_it_but_a_small_one_far_behind_does_not(drone, plume, fires):
    report(drone, seen(ground(), box=(450, 500, 550, 550)), seen(ground(0, 600), "smoke", box=plume))
    assert Incident.objects.count() == fires


def test_a_weak_sighting_does_not_move_an_incident_that_a_strong_one_has_placed(drone):
    report(drone, seen(ground(error_m=60)))
    report(drone, seen(ground(50, error_m=10), weak=True), at_s=1)
    incident = Incident.objects.get()
    assert (incident.sighting_count, miss_m(incident) < 1) == (2, True)


def test_smoke_in_front_of_a_distant_flame_keeps_its_own_pin(drone):
    report(drone, seen(ground(0, 900), box=(480, 80, 520, 110)), seen(ground(), "smoke", box=(400, 100, 600, 600)))
    assert Incident.objects.count() == 2


def test_smoke_seen_from_inside_an_incidents_circle_but_away_from_it_is_another_fire(drone):
    report(drone, seen(ground(error_m=240)))
    report(drone, seen(bearing((0, 110), (0, 5000)), "smoke"), at_s=3600)
    assert Incident.objects.count() == 2


def test_a_weak_sighting_waits_for_review_and_opens_an_incident_when_it_repeats(drone):
    report(drone, seen(ground(), weak=True))
    report(drone, seen(ground(2000), weak=True), at_s=5)
    assert (Incident.objects.count(), review_list().count()) == (0, 2)

    report(drone, seen(ground(30), weak=True), at_s=10)
    assert (Incident.objects.get().sighting_count, review_list().count()) == (2, 1)
    assert event_types() == ["review.listed", "review.listed", "incident.opened", "review.cleared"]


def test_a_weak_flame_does_not_repeat_weak_smoke(drone):
    report(drone, seen(ground(), "smoke", weak=True))
    report(drone, seen(ground(), weak=True), at_s=5)
    assert (Incident.objects.count(), review_list().count()) == (0, 2)


def test_a_second_fire_that_a_drone_comes_up_to_breaks_away_once_it_is_seen_well(drone):
    report(drone, seen(ground()))
    for second, error_m in enumerate([260, 200, 160], 1):
        report(drone, seen(ground(300, error_m=error_m), "smoke"), at_s=second)
    assert Incident.objects.count() == 1
    report(drone, seen(ground(300, error_m=30), "smoke"), at_s=9)
    assert [
        round(miss_m(each, east)) for each, east in zip(Incident.objects.order_by("id"), (0, 300), strict=True)
    ] == [0, 0]


def test_fire_after_closing_alarms_again_even_from_a_late_frame(drone, operator):
    report(drone, seen(ground()), at_s=100)
    actions.claim(first := Incident.objects.get(), operator)
    actions.close(first, operator)
    report(drone, seen(ground()), at_s=0)
    assert (event_types()[-1], Incident.objects.get().alarm_reason) == ("incident.alarmed", "rekindled")


def test_a_fire_at_the_same_place_next_day_is_news(drone):
    report(drone, seen(ground()))
    report(drone, seen(ground()), at_s=86400)
    assert Incident.objects.count() == 2


@pytest.mark.parametrize("stated", ["1970-01-01T00:00:00Z", "2999-01-01T00:00:00Z", "2024-07-01T12:00:00"])
def test_an_implausible_or_zoneless_capture_time_gives_way_to_arrival(drone, stated):
    frame = report(drone, captured_at=stated)
    assert frame.captured_at == frame.upload.received_at


def test_a_late_frame_does_not_move_the_drone_back(drone):
    report(drone, at_s=10, lat=39.3, lon=-8.4)
    report(drone, at_s=0, lat=39.2, lon=-8.4)
    drone.refresh_from_db()
    assert drone.lat == 39.3
    assert drone.position_at > NOON


@pytest.mark.parametrize("order", [1, -1], ids=["rgb first", "thermal first"])
def test_the_two_pictures_of_a_shot_make_one_sighting(drone, order):
    pictures = [
        (Modality.RGB, seen(ground(error_m=40), "smoke")),
        (Modality.THERMAL, seen(ground(10), "heat", peak_c=420)),
    ]
    frames = [report(drone, found, modality=modality) for modality, found in pictures[::order]]

    sighting, incident = Sighting.objects.get(), Incident.objects.get()
    assert frames[1].partner == frames[0]
    assert (sighting.labels, incident.peak_c, incident.sighting_count) == (["heat", "smoke"], 420, 1)
    assert miss_m(incident, 10) < 1


def test_the_weak_halves_of_one_shot_are_not_a_repeat_and_a_strong_half_lifts_the_other(drone):
    for modality in Modality:
        report(drone, seen(ground(), weak=True), modality=modality)
    assert (review_list().count(), Incident.objects.count()) == (1, 0)

    report(drone, seen(ground(5000), weak=True), at_s=30)
    report(drone, seen(ground(5000), "heat"), at_s=30, modality=Modality.THERMAL)
    assert (review_list().count(), Incident.objects.get().sighting_count) == (1, 1)


def test_a_black_rgb_picture_does_not_cancel_a_hotspot(drone):
    report(drone, seen(ground(), "heat"), modality=Modality.THERMAL)
    report(drone, unseen="too dark")
    assert Incident.objects.get().status == "new"


def test_pictures_taken_seconds_apart_are_not_one_shot(drone):
    report(drone)
    assert report(drone, at_s=3, modality=Modality.THERMAL).partner is None


def claimed(operator):
    actions.claim(incident := Incident.objects.get(), operator)
    return incident


@pytest.mark.parametrize("later", [bearing((1500, -1500), (0, 0)), ground()], ids=["crossing", "a fix on it"])
@pytest.mark.parametrize(("at_s", "alarm"), [(60, "incident.alarmed"), (3600, "incident.opened")])
def test_what_meets_a_claimed_bearing_always_alarms(drone, other_drone, operator, later, at_s, alarm):
    report(drone, seen(bearing((-1500, -1500), (0, 0))))
    claimed(operator)
    report(other_drone, seen(later), at_s=at_s)
    assert event_types()[-1] == alarm
    assert Incident.objects.latest("id").status == "new"


def test_a_position_that_walks_away_from_where_it_was_claimed_alarms_again(drone, operator):
    report(drone, seen(ground(error_m=140)))
    claimed(operator)
    report(drone, seen(ground(120, error_m=60)))
    assert Incident.objects.get().status == "claimed"
    for _ in range(3):
        report(drone, seen(ground(230, error_m=5)))
    assert event_types().count("incident.alarmed") == 1


def test_an_incident_at_the_drones_position_does_not_follow_it_out_of_its_circle(drone):
    for step in range(15):
        report(drone, seen(under_the_drone(110 * step)), at_s=5 * step)
    first, second = Incident.objects.order_by("id")
    assert max(miss_m(first), miss_m(second, 1100)) < 1


@pytest.mark.parametrize(
    "pair",
    [
        (seen(ground(-210, error_m=450)), seen(ground(210, error_m=450), box=(800, 100, 900, 200))),
        (seen(ground(), "smoke"), seen(ground(0, 3000), "smoke", box=(220, 50, 300, 150))),
        (seen(ground(), box=(480, 700, 520, 750)), seen(bearing((0, -100), (0, 0)), "smoke")),
    ],
    ids=["vaguely placed flames", "plumes side by side", "a plume on the horizon behind a flame"],
)
def test_fires_that_one_picture_shows_apart_stay_apart_in_every_frame(drone, pair):
    for second in range(3):
        report(drone, *pair, at_s=2 * second)
    assert [incident.sighting_count for incident in Incident.objects.all()] == [3, 3]


def test_the_late_half_of_a_shot_alarms_after_the_first_was_closed(drone, operator):
    report(drone, seen(ground(), "smoke"))
    actions.close(claimed(operator), operator)
    report(drone, seen(ground(), "heat", peak_c=420), modality=Modality.THERMAL)
    assert event_types()[-1] == "incident.alarmed"


def test_the_halves_of_a_shot_can_see_different_fires(drone):
    report(drone, seen(ground(), "heat"), modality=Modality.THERMAL)
    report(drone, seen(bearing((0, -100), (2000, 2000)), "smoke"))
    assert Incident.objects.count() == 2
