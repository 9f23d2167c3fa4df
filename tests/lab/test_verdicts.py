import json

import pytest
from django.utils import timezone
from shapely.geometry import Point, mapping

from inference.media.frame import Modality
from monitor.exercise.removal import remove_exercises
from monitor.fleet.models import Drone
from monitor.incidents import actions, rearranging, triage
from monitor.incidents.models import Zone
from monitor.ingest.models import Frame
from monitor.lab import pictures, shadows
from monitor.lab.models import Dataset, Opinion, Picture
from tests.apps.scenes import NOON, ORIGIN, ground, report, seen


@pytest.fixture
def judge(admin):
    def judge(frame, verdict, sighting=0):
        incident = frame.sightings.order_by("id")[sighting].incident
        if not incident.claimed_by:
            actions.claim(incident, admin)
        actions.judge(incident, admin, verdict, "Dust")
        return frame

    return judge


@pytest.fixture
def collect(admin, client, work_here):
    """Builds the dataset, or brings it up to date, and gives each frame's label."""

    def collect():
        if dataset := Dataset.objects.first():
            client.post(f"/lab/datasets/{dataset.id}/collect")
        else:
            client.post("/lab/datasets/build", {"new-name": "Ours", "new-modality": "rgb"})
        assert work_here().status == "done"
        return {each.frame: each.labels or each.has_fire for each in Picture.objects.all()}

    return collect


def save(client, picture, shows, *labels):
    return client.post(f"/lab/pictures/{picture.id}/save", {"shows": shows, "labels": json.dumps(labels)}, follow=True)


BOX = [["fire", 0.1, 0.125, 0.2, 0.25]]


def test_a_known_burn_is_fire_and_only_a_false_alarm_is_not(drone, judge, collect, client):
    verdicts = "wildfire", "known_burn", "false_alarm", "second_look"
    fire, burn, dust, _ = (
        judge(report(drone, seen(ground(9000 * n)), at_s=999 * n), v) for n, v in enumerate(verdicts)
    )
    report(drone, seen(ground(-9000)))
    assert collect() == {fire: BOX, burn: BOX, dust: False}
    assert "A known burn is still fire" in save(client, Picture.objects.get(frame=burn), "clear").text
    assert Picture.objects.get(frame=burn).has_fire


def test_a_false_alarm_says_nothing_of_what_else_is_in_the_frame(drone, judge, collect):
    frame = report(drone, seen(ground()), seen(ground(5000), box=(700, 600, 800, 700)))
    judge(frame, "false_alarm")
    assert collect() == {}
    judge(frame, "wildfire", sighting=1)
    assert collect() == {frame: True}


def test_frames_that_join_a_false_alarm_after_its_verdict_are_not_negatives(drone, judge, collect):
    first = judge(report(drone, seen(ground())), "false_alarm")
    later = report(drone, seen(ground()), at_s=5)
    assert later.sightings.get().incident == first.sightings.get().incident
    assert collect() == {first: False}


def test_a_false_alarm_on_a_planned_burn_is_not_believed(drone, admin, judge, collect):
    area = mapping(Point(ORIGIN.lon, ORIGIN.lat).buffer(0.001))
    Zone.objects.create(kind="planned_burn", area=area, created_by=admin, starts_at=NOON, expires_at=timezone.now())
    judge(report(drone, seen(ground(80))), "false_alarm")
    assert collect() == {}


def test_a_correction_outlasts_an_update_but_not_a_verdict_of_fire(drone, judge, collect, client):
    fire, dust = judge(report(drone, seen(ground())), "wildfire"), report(drone, seen(ground(9000)), at_s=999)
    judge(dust, "false_alarm")
    collect()
    save(client, Picture.objects.get(frame=fire), "fire", smoke := ["smoke", 0, 0, 0.5, 0.5])
    save(client, Picture.objects.get(frame=dust), "clear")
    assert collect() == {fire: [smoke], dust: False}
    judge(dust, "wildfire")
    assert collect() == {fire: [smoke], dust: BOX}


def test_a_verdict_that_is_taken_back_takes_its_label_along(drone, judge, collect, client):
    frame = judge(report(drone, seen(ground())), "false_alarm")
    assert collect() == {frame: False}
    judge(frame, "second_look")
    assert collect() == {}


def test_a_flight_stays_in_one_split_as_the_dataset_grows(drone, judge, collect):
    def fly(flights, east):
        for n in flights:
            judge(report(drone, seen(ground(east, 9000 * n)), at_s=east + 999 * n, flight=f"f{n}"), "wildfire")
        collect()
        return set(Picture.objects.values_list("frame__upload__flight__name", "split"))

    before = fly(range(3), 0)
    assert {split for _, split in before} == {"train", "val", "test"}
    after = fly(range(4), 9000)
    assert (before <= after, len(after), Picture.objects.count()) == (True, 4, 7)


def test_a_missed_fire_comes_in_by_an_operators_mark_or_by_hand(drone, admin, judge, collect, client):
    marked, unnoticed = report(drone, lat=39, lon=-8), report(drone, at_s=5)
    triage.open_on_frame(marked, admin, "smoke", 10, 10)
    judge(marked, "wildfire")
    assert collect() == {marked: True}

    frames = f"/lab/datasets/{Dataset.objects.get().id}/frames/"
    assert [f"/{each.id}/add" in client.get(frames).text for each in (marked, unnoticed)] == [False, True]
    client.post(f"{frames}{unnoticed.id}/add")
    added = Picture.objects.get(frame=unnoticed)
    assert added.is_left_out
    assert "must lie inside the picture" in save(client, added, "fire", ["fire", 0, 0, 2, 1]).text
    save(client, added, "fire", *BOX)
    assert collect() == {marked: True, unnoticed: BOX}
    assert not Picture.objects.filter(is_left_out=True).exists()


def test_an_exercise_is_never_learnt_from_and_can_be_removed_from_under_a_shadow(judge, collect, candidate, client):
    shadow = shadows.start(candidate())
    frame = judge(report(Drone.objects.create(name="Drill", is_exercise=True), seen(ground())), "wildfire")
    Opinion.objects.create(shadow=shadow, frame=frame, verdict="clear")
    assert collect() == {}
    assert "Wildfire" in client.get(shadow.get_absolute_url()).text
    remove_exercises()
    assert (Frame.objects.count(), shadows.tally(shadow).seen) == (0, 0)


def test_no_fire_is_not_learnt_from_once_the_verdict_has_changed_even_before_an_update(drone, judge, collect):
    frame = judge(report(drone, seen(ground())), "false_alarm")
    collect()
    assert pictures.in_use(Dataset.objects.all()).count() == 1
    judge(frame, "wildfire")
    assert not pictures.in_use(Dataset.objects.all()).exists()


def test_dust_beside_a_fire_that_was_filed_under_the_thermal_picture_is_no_negative(drone, judge, collect):
    thermal = report(drone, seen(ground(), "heat"), modality=Modality.THERMAL)
    visible = report(drone, seen(ground()), seen(ground(3000), "smoke", box=(700, 600, 800, 700)))
    judge(thermal, "wildfire")
    judge(visible, "false_alarm")
    assert collect() == {}


def test_a_known_burn_that_was_merged_into_a_false_alarm_is_no_negative(drone, admin, judge, collect):
    burn = judge(report(drone, seen(ground())), "known_burn")
    dust = judge(report(drone, seen(ground(9000)), at_s=999), "false_alarm")
    rearranging.merge(dust.sightings.get().incident, burn.sightings.get().incident, admin)
    assert collect() == {}
