"""After a person has dealt with an incident: what alarms again, and what does not."""

from datetime import timedelta

import pytest
from django.utils import timezone

from inference.geo import distance_m
from monitor.incidents import actions
from monitor.incidents.models import Incident, review_list
from tests.apps.scenes import ORIGIN, bearing, ground, report, seen

ELSEWHERE_IN_THE_PICTURE = (700, 100, 760, 160)


def flame(east=0, north=0, error_m=15, radius_m=10, **others):
    return seen(ground(east, north, error_m), radius_m=radius_m, **others)


@pytest.fixture
def judged(drone, operator):
    def judged(verdict, *detections):
        report(drone, *(detections or [flame()]))
        actions.claim(incident := Incident.objects.get(), operator)
        if verdict:
            actions.judge(incident, operator, verdict, "a reason")
        return incident

    return judged


def alarms():
    return list(Incident.objects.filter(status="new").values_list("alarm_reason", flat=True))


def run_out(incident):
    Incident.objects.filter(id=incident.id).update(due_at=timezone.now() - timedelta(seconds=1))
    actions.lapse()
    incident.refresh_from_db()


@pytest.mark.parametrize("verdict", [None, *Incident.Verdict.values])
def test_more_of_the_same_is_no_news(drone, judged, verdict):
    judged(verdict)
    for second, east in enumerate([4, -9, 12, 0], 1):
        report(drone, flame(east), at_s=second)
    assert (alarms(), Incident.objects.get().sighting_count) == ([], 5)


@pytest.mark.parametrize("verdict", Incident.Verdict.values)
@pytest.mark.parametrize("error_m", [5, 15, 30])
@pytest.mark.parametrize("with_the_main_fire", [True, False])
def test_a_spot_fire_50_m_outside_the_outline_alarms(drone, judged, verdict, error_m, with_the_main_fire):
    incident = judged(verdict, flame(error_m=error_m))
    spot = flame(62, error_m=error_m, radius_m=2, box=ELSEWHERE_IN_THE_PICTURE)
    frame = report(drone, spot, *[flame(error_m=error_m)] * with_the_main_fire, at_s=5)

    incident.refresh_from_db()
    assert (alarms(), incident.frame, len(incident.hotspots)) == (["spot"], frame, 2)
    assert distance_m(incident.alarm_place["lat"], incident.alarm_place["lon"], *ORIGIN.at(62, 0)) < 2
    assert incident.verdict == ("wildfire" if verdict == "wildfire" else "")


def test_a_spot_fire_alarms_from_a_picture_that_should_also_have_shown_the_main_fire(drone, judged):
    judged("wildfire", flame(error_m=26))
    in_view = [ORIGIN.at(east, north)[::-1] for east, north in ((-99, -99), (99, -99), (99, 99), (-99, 99))]
    report(drone, flame(60, error_m=26, radius_m=2), at_s=5, footprint=in_view)
    assert alarms() == ["spot"]


def test_a_spot_fire_leaves_the_pin_on_the_main_fire_and_needs_only_a_claim(drone, operator, judged):
    incident = judged("wildfire", flame(radius_m=40))
    for second in range(1, 4):
        report(drone, flame(140, radius_m=2), at_s=second)
    actions.claim(incident, operator)
    assert (incident.status, incident.due_at) == ("judged", None)
    assert distance_m(incident.lat, incident.lon, *ORIGIN.at(0, 0)) < 1


@pytest.mark.parametrize(
    ("verdict", "first", "other"),
    [("wildfire", flame(), flame(220, error_m=80)), ("known_burn", seen(ground(), "smoke"), seen(ground(90), "smoke"))],
    ids=["a vague flame", "smoke beside a mute"],
)
def test_what_is_clearly_elsewhere_but_leaves_no_hotspot_alarms_once(drone, operator, judged, verdict, first, other):
    incident = judged(verdict, first)
    report(drone, other, at_s=5)
    assert alarms() == ["spot"]
    actions.claim(incident, operator)
    actions.judge(incident, operator, verdict)
    report(drone, other, at_s=9)
    assert alarms() == []


def test_a_weak_speck_outside_the_outline_goes_to_review_and_alarms_when_it_repeats(drone, judged):
    judged("wildfire")
    report(drone, flame(80, weak=True), at_s=5)
    assert (alarms(), review_list().count()) == ([], 1)
    report(drone, flame(82, weak=True), at_s=8)
    assert (alarms(), review_list().count()) == (["spot"], 0)


def test_growth_alarms_once_it_has_doubled_and_is_then_measured_afresh(drone, operator, judged):
    incident = judged("wildfire", flame(radius_m=20))
    first_m2 = incident.area_m2
    for second in range(1, 30):
        report(drone, flame(radius_m=20 + second), at_s=second)
        incident.refresh_from_db()
        assert bool(alarms()) == (incident.area_m2 >= 2 * first_m2)
        if alarms():
            break
    assert alarms() == ["doubled"]
    actions.claim(incident, operator)
    report(drone, flame(radius_m=20 + second), at_s=40)
    assert alarms() == []


@pytest.mark.parametrize(
    ("verdict", "before", "after"),
    [
        ("false_alarm", seen(ground(), "smoke"), flame()),
        ("false_alarm", seen(ground(), "smoke", score=0.72), seen(ground(), "smoke", score=0.97)),
        ("false_alarm", flame(label="heat", peak_c=90), flame(label="heat", peak_c=400)),
        ("false_alarm", flame(label="heat", peak_c=90), flame()),
        ("known_burn", seen(ground(), "smoke"), flame()),
    ],
)
def test_stronger_evidence_ends_a_mute(drone, judged, verdict, before, after):
    judged(verdict, before)
    report(drone, after, at_s=5)
    assert alarms() == ["stronger"]


@pytest.mark.parametrize("other", [ground(300, error_m=400), bearing((0, -2000), (0, 0)), None])
def test_a_mute_does_not_cover_what_may_be_another_fire(drone, judged, other):
    judged("known_burn")
    report(drone, seen(other, "smoke"), at_s=5)
    assert alarms() == ["first"]


@pytest.mark.parametrize("verdict", Incident.MUTING)
def test_a_mute_runs_out_and_the_next_sighting_alarms(drone, judged, verdict):
    run_out(incident := judged(verdict))
    assert (incident.status, alarms()) == ("closed", [])
    report(drone, flame(), at_s=5)
    assert alarms() == ["rekindled"]


@pytest.mark.parametrize(("verdict", "reason"), [(None, "unjudged"), ("second_look", "second_look")])
def test_an_incident_that_was_left_alarms_again(judged, verdict, reason):
    incident = judged(verdict)
    actions.lapse()
    assert alarms() == []
    run_out(incident)
    assert (alarms(), incident.claimed_by) == ([reason], None)


def test_a_wildfire_has_no_deadline(judged):
    assert judged("wildfire").due_at is None
