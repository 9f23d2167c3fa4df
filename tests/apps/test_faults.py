from datetime import timedelta

import pytest
from django.utils import timezone

from monitor.fleet.models import Drone
from monitor.ingest import health
from monitor.streams.models import Stream
from tests.apps.scenes import report


@pytest.fixture
def faults(client_of, operator):
    for name in ("a worker", health.SCHEDULER):
        health.beat(name)
    return lambda: {
        each["key"]: each["notifies"] for each in client_of(operator).get("/api/v1/status").json()["faults"]
    }


def fall_silent():
    Drone.objects.update(heard_at=timezone.now() - timedelta(seconds=11))


@pytest.mark.parametrize(
    ("said", "alarms"),
    [({"state": "flying"}, True), ({"height_m": 80}, True), ({"state": "landed"}, False), ({"height_m": 0.5}, False)],
)
def test_silence_is_a_fault_only_in_flight(client_of, drone, faults, said, alarms):
    client_of(drone).post("/api/v1/telemetry", {"lat": 39.2, "lon": -8.4, **said}, "application/json")
    assert faults() == {}
    fall_silent()
    assert faults() == ({f"silent:{drone.id}": True} if alarms else {})


def test_a_drone_that_sends_only_pictures_is_missed_too_until_someone_says_it_has_landed(
    client_of, drone, operator, faults
):
    for _ in range(2):
        report(drone, captured_at=timezone.now(), lat=39.2, lon=-8.4, height_m=80)
    fall_silent()
    assert faults() == {f"silent:{drone.id}": True}
    client_of(operator).post(f"/api/v1/drones/{drone.id}/landed")
    assert faults() == {}


@pytest.mark.parametrize(
    ("dead", "expected"), [("a worker", {"worker": True}), (health.SCHEDULER, {"scheduler": False})]
)
def test_a_dead_process_is_a_fault(faults, dead, expected):
    health.forget(dead)
    assert faults() == expected


@pytest.mark.parametrize(("state", "expected"), [("flying", [True]), ("", [False]), ("landed", [])])
def test_a_frozen_stream_is_a_fault_unless_it_has_landed_and_is_told_outside_in_flight(drone, faults, state, expected):
    Drone.objects.update(state=state)
    Stream.objects.create(drone=drone, address="rtsp://127.0.0.1:9/a", reported_state="frozen")
    assert list(faults().values()) == expected
