"""What operators do with incidents, through the API."""

from datetime import timedelta

import pytest

from inference.geo import distance_m
from monitor.accounts.models import User
from monitor.incidents.models import Incident, Sighting
from tests.apps.scenes import NOON, ORIGIN, ground, report, seen


@pytest.fixture
def client(client_of, operator):
    return client_of(operator)


@pytest.fixture
def act(client):
    def act(incident, step, expected=200, **fields):
        incident.refresh_from_db()
        body = {"version": incident.version, **fields}
        response = client.post(f"/api/v1/incidents/{incident.id}/{step}", body, "application/json")
        assert response.status_code == expected, response.json()
        incident.refresh_from_db()
        return response.json()

    return act


@pytest.fixture
def incident(drone, act):
    report(drone, seen(ground()))
    act(incident := Incident.objects.get(), "claim")
    return incident


def miss_m(incident, east=0):
    return distance_m(incident.lat, incident.lon, *ORIGIN.at(east, 0))


def test_a_verdict_needs_a_claim_and_a_false_alarm_needs_a_reason(drone, act):
    report(drone, seen(ground()))
    incident = Incident.objects.get()
    assert "Claim" in act(incident, "judge", 409, verdict="wildfire")["detail"]
    act(incident, "claim")
    assert "reason" in act(incident, "judge", 422, verdict="false_alarm", reason=" ")["detail"]
    act(incident, "judge", verdict="false_alarm", reason="Dust", minutes=10)
    assert incident.due_at - incident.judged_at == timedelta(minutes=10)


def test_each_step_is_recorded_and_undone_in_turn(client, incident, act):
    act(incident, "judge", verdict="wildfire")
    act(incident, "notes", text="Crew 4 is on its way")
    act(incident, "close")
    statuses = [act(incident, "undo")["status"] for _ in range(3)]
    act(incident, "undo", 409)

    assert statuses == ["judged", "claimed", "new"]
    assert (incident.verdict, incident.claimed_by, incident.due_at) == ("", None, None)
    steps = client.get(f"/api/v1/incidents/{incident.id}/record").json()["steps"]
    assert [(step["kind"], step["user"], step["is_undone"]) for step in steps[:5]] == [
        ("opened", None, False),
        ("claimed", "duty", True),
        ("judged", "duty", True),
        ("noted", "duty", False),
        ("closed", "duty", True),
    ]


def test_of_two_verdicts_at_once_one_wins_and_the_other_is_told(client_of, incident, act):
    seen_version = incident.version
    act(incident, "judge", verdict="wildfire")
    relief = client_of(User.objects.create(username="relief", role="operator"))
    late = {"version": seen_version, "verdict": "false_alarm", "reason": "Fog"}
    lost = relief.post(f"/api/v1/incidents/{incident.id}/judge", late, "application/json")

    assert (lost.status_code, lost.json()["detail"]) == (409, f"duty was first. {incident}: Wildfire.")
    assert Incident.objects.get().verdict == "wildfire"


def test_an_alarm_cannot_be_undone(drone, incident, act):
    act(incident, "close")
    report(drone, seen(ground()), at_s=5)
    act(incident, "undo", 409)
    assert incident.status == "new"


def test_a_pin_stays_where_a_person_put_it_until_that_is_undone(drone, incident, act):
    lat, lon = ORIGIN.at(400, 0)
    act(incident, "pin", lat=lat, lon=lon, error_m=10)
    report(drone, seen(ground()), at_s=5)
    incident.refresh_from_db()
    assert (incident.method, incident.status, incident.sighting_count) == ("hand", "claimed", 2)
    assert miss_m(incident, 400) < 0.1

    act(incident, "undo")
    assert (incident.method, miss_m(incident) < 1) == ("flat", True)


def test_a_merge_holds_for_later_sightings_and_can_be_undone(drone, incident, act):
    report(drone, seen(ground(300)), at_s=5)
    other = Incident.objects.latest("id")
    act(incident, "merge", other_id=other.id)
    other.refresh_from_db()
    assert (incident.sighting_count, other.status, other.merged_into) == (2, "closed", incident)
    report(drone, seen(ground(300)), at_s=9)
    assert not Incident.objects.filter(status="new").exists()

    act(incident, "undo")
    other.refresh_from_db()
    assert (other.status, other.merged_into) == ("new", None)
    assert max(miss_m(incident), miss_m(other, 300)) < 1


def test_a_merge_holds_although_each_picture_shows_the_two_apart(drone, incident, act):
    both = seen(ground()), seen(ground(280), box=(800, 100, 900, 200))
    report(drone, *both, at_s=5)
    act(incident, "merge", other_id=Incident.objects.latest("id").id)
    report(drone, *both, at_s=9)
    assert list(Incident.objects.order_by("id").values_list("status", flat=True)) == ["claimed", "closed"]


def test_merging_a_wildfire_into_a_false_alarm_leaves_a_wildfire(drone, incident, act):
    act(incident, "judge", verdict="false_alarm", reason="Fog")
    report(drone, seen(ground(300)), at_s=5)
    act(other := Incident.objects.latest("id"), "claim")
    act(other, "judge", verdict="wildfire")
    act(incident, "merge", other_id=other.id)
    assert (incident.verdict, incident.due_at) == ("wildfire", None)


@pytest.mark.parametrize("by", [{"near": ORIGIN.at(130, 0)}, {"since": NOON + timedelta(seconds=5)}])
def test_a_split_gives_each_fire_its_own_pin_and_can_be_undone(drone, incident, act, by):
    report(drone, seen(ground(120, error_m=40)), at_s=5)
    other = Incident.objects.get(id=act(incident, "split", **by)["id"])
    assert (other.status, other.sighting_count, incident.sighting_count) == ("claimed", 1, 1)
    assert max(miss_m(incident), miss_m(other, 120)) < 1

    act(incident, "undo")
    assert incident.sighting_count == 2


def test_a_split_must_leave_something_on_both_sides(incident, act):
    act(incident, "split", 409, sighting_ids=[Sighting.objects.get().id])
    act(incident, "split", 409)


def test_an_incident_opened_by_hand_is_placed_by_the_pixel(client, drone):
    frame = report(drone, lat=39.2, lon=-8.4, height_m=100, yaw=0, pitch=-90, hfov=90)
    path = f"/api/v1/frames/{frame.id}/incident"
    opened = client.post(path, {"label": "smoke", "x": 750, "y": 400}, "application/json").json()

    assert (opened["status"], opened["claimed_by"], opened["labels"]) == ("claimed", "duty", ["smoke"])
    assert miss_m(Incident.objects.get(), 50) < 1
    assert client.post(path, {"label": "smoke", "x": 1001, "y": 0}, "application/json").status_code == 422


def test_the_filmstrip_spans_the_incident(client, drone, incident):
    for second in range(1, 40):
        report(drone, seen(ground(), score=0.99 if second == 2 else 0.8), at_s=second)
    strip = client.get(f"/api/v1/incidents/{incident.id}/filmstrip").json()
    seconds = [int(each["captured_at"][17:19]) for each in strip]
    assert (len(seconds), seconds[:2], seconds[-1], sorted(seconds)) == (13, [0, 2], 39, seconds)
