from importlib import import_module

import pytest
from django.apps import apps
from django.test import Client

from monitor.accounts.models import key_of
from monitor.fleet.models import Flight
from monitor.history import replay
from monitor.history.models import Tally
from monitor.incidents.models import Incident
from tests.apps.scenes import NOON, queued
from tests.history.flying import heat, shoot, sweep

COUNTS = ("frames", "alerts", "unsure", "unseen", "thermal")


def listed(client, **query):
    return client.get("/api/v1/flights", query).json()


def fly_with_every_finding(drone):
    shoot(drone)
    shoot(drone, heat(), at_s=1000, thermal={})
    shoot(drone, heat(900, weak=True), at_s=1001)
    shoot(drone, at_s=500, unseen="too dark")  # it shows that the two flights so far are one


def test_a_flight_counts_its_frames_in_whatever_order_they_come(duty, drone):
    fly_with_every_finding(drone)
    [flight] = listed(duty)["items"]
    assert [flight[name] for name in COUNTS] == [4, 1, 1, 1, 1]
    assert (flight["sender"], flight["is_camera_time"]) == ("Kestrel", False)
    assert (flight["started_at"], flight["ended_at"]) == ("2024-07-01T12:00:00Z", "2024-07-01T12:16:41Z")


def test_flights_from_before_the_tallies_are_counted_by_the_migration(duty, drone, other_drone):
    fly_with_every_finding(drone)
    shoot(other_drone, clock=NOON.replace(tzinfo=None))
    before = listed(duty)
    Tally.objects.all().delete()
    import_module("monitor.history.migrations.0001_initial").tally_earlier_flights(apps, None)
    assert listed(duty) == before


def test_a_flight_timed_by_a_clock_of_unknown_zone_says_so(duty, drone):
    shoot(drone, clock=NOON.replace(tzinfo=None))
    assert listed(duty)["items"][0]["is_camera_time"]


def test_flights_are_filtered_and_paged_and_one_with_no_frame_yet_is_left_out(duty, drone, operator):
    shoot(drone, flight="Morning")
    sweep(drone, flight="Night")
    shoot(operator, flight="Card")
    queued(drone, flight="Still in the queue")

    def names(**query):
        return [each["name"] for each in listed(duty, **query)["items"]]

    assert names() == ["Card", "Night", "Morning"]
    assert names(sender=key_of(drone), mode="patrol") == ["Morning"]
    assert (names(limit=1, offset=1), listed(duty, limit=1)["count"]) == (["Night"], 3)
    assert duty.get(f"/flights/{Flight.objects.latest('id').id}/").status_code == 404


def test_replay_pages_through_one_flights_frames_with_its_incidents(duty, drone, other_drone, monkeypatch):
    monkeypatch.setattr(replay, "PAGE", 2)
    frames = []
    for at_s in range(3):
        frames.append(shoot(drone, *[heat()] * (at_s > 0), at_s=at_s, flight="Wanted"))
        shoot(drone, heat(5000), at_s=at_s, flight="Another")
        shoot(other_drone, at_s=at_s, flight="Wanted")
    path = f"/api/v1/flights/{frames[0].upload.flight_id}/frames"
    first = duty.get(path).json()
    second = duty.get(path, {"after": first["next"]}).json()

    assert [(each["id"], each["verdict"]) for each in first["frames"] + second["frames"]] == [
        (frame.id, frame.verdict) for frame in frames
    ]
    assert (first["frames"][0]["at_ms"], second["next"]) == (NOON.timestamp() * 1000, None)
    incident = Incident.objects.get(sightings__frame=frames[1])
    assert [(each["id"], each["frame_id"]) for each in first["incidents"]] == [(incident.id, frames[1].id)]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("flights?mode=ferry", 422),
        ("flights?limit=501", 422),
        ("flights?sender=%00", 422),
        (f"flights/{10**30}", 404),
        (f"flights/1/frames?after={10**30}", 422),
    ],
)
def test_a_bad_request_is_refused(duty, path, status):
    assert duty.get(f"/api/v1/{path}").status_code == status


@pytest.mark.parametrize("page", ["wall", "flights", "flights/1", "flights/1/mop-up", "history", "charts"])
def test_pages_need_a_login(page):
    assert Client().get(f"/{page}/").url.startswith("/login/")
