from pathlib import Path

import pytest
from django.apps import apps

from monitor.accounts.models import User
from monitor.exercise import lock
from monitor.exercise.removal import remove_exercises
from monitor.fleet.models import Drone
from monitor.ingest import failures, queue
from monitor.ingest.models import Frame, Upload
from monitor.ingest.recording import record
from monitor.live import log
from monitor.live.models import Event
from monitor.operations.models import LatencyBucket
from tests.apps.scenes import NOON, analysis_of, ground, queued, report, seen


@pytest.fixture
def fly(client_of):
    """One of everything that a drone can leave behind."""

    def fly(drone):
        telemetry = {"captured_at": NOON, "lat": 39.2, "lon": -8.4, "state": "flying"}
        assert client_of(drone).post("/api/v1/telemetry", telemetry, "application/json").status_code < 300
        report(drone, seen(ground()), flight="morning")
        report(drone, seen(ground(east=5000), weak=True), at_s=60)
        queued(drone)
        failures.fail(queue.claim(), "Cut off.")

    return fly


def every_row():
    models = set(apps.get_models()) - {Event, LatencyBucket}  # the log and the machine's timings only ever grow
    return {model: list(model.objects.order_by("pk").values()) for model in models}


def files_of(drone):
    return [Path(upload.file.path) for upload in drone.uploads.all()]


def test_all_that_an_exercise_made_goes_and_a_real_fire_at_the_same_place_stays(real, simulated, fly):
    fly(real)
    before = every_row()
    before[type(real)] = [row for row in before[type(real)] if row["id"] == real.id]
    fly(simulated)
    queued(simulated)
    kept, removed = files_of(real), files_of(simulated)

    assert remove_exercises() == {"drones": 1, "uploads": 4, "incidents": 1}
    assert every_row() == before
    assert [path.exists() for path in kept + removed] == [True] * 3 + [False] * 4
    assert log.after(log.head() - 1)[0]["type"] == "exercise.removed"


def test_a_frame_that_was_being_analysed_is_dropped(simulated):
    queued(simulated)
    upload = queue.claim()
    remove_exercises()
    head = log.head()

    assert record(upload, analysis_of(upload, seen(ground()))) is None
    failures.fail(upload, "The file is missing from the server's storage.")
    assert (Upload.objects.count(), Frame.objects.count(), log.head()) == (0, 0, head)


def test_with_no_exercise_nothing_happens(real):
    assert remove_exercises() == {"drones": 0, "uploads": 0, "incidents": 0}
    assert log.head() == 0


def test_nothing_is_removed_under_an_exercise_that_will_not_stop(simulated, client_of, operator, monkeypatch):
    monkeypatch.setattr(lock, "STOP_PATIENCE_S", 0)
    with lock.running():
        response = client_of(operator).delete("/api/v1/exercise")
    assert (response.status_code, "did not stop" in response.json()["detail"]) == (503, True)
    assert Drone.objects.filter(id=simulated.id).exists()


@pytest.mark.parametrize("method", ["POST", "DELETE"])
def test_only_operators_start_and_remove_exercises(simulated, client_of, method):
    for asker in (simulated, User.objects.create(username="guest")):
        assert client_of(asker).generic(method, "/api/v1/exercise").status_code == 403
