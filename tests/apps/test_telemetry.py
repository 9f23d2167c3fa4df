from datetime import timedelta

import pytest

from monitor.ingest.jobs import still_job
from monitor.ingest.telemetry import pose_at
from tests.apps.scenes import NOON, queued


def at(seconds):
    return NOON + timedelta(seconds=seconds)


def fix(seconds, lat=39.2, **rest):
    return {"captured_at": at(seconds).isoformat(), "lat": lat, "lon": -8.4, "pitch": -45, **rest}


@pytest.fixture
def tell(client_of, drone):
    client = client_of(drone)
    return lambda reports: client.post("/api/v1/telemetry", reports, "application/json")


def test_a_pose_lies_between_its_fixes_and_turns_the_short_way(tell, drone):
    assert tell([fix(0, 39.2, yaw=350), fix(2, 39.2002, yaw=10)]).status_code == 202
    pose = pose_at(drone.id, at(1.5))
    assert (pose.lat, pose.yaw) == pytest.approx((39.20015, 5))


def test_no_angles_are_invented_in_the_middle_of_a_quick_turn(tell, drone):
    tell([fix(0, yaw=0), fix(3, yaw=170)])
    assert [pose_at(drone.id, at(seconds)).yaw for seconds in (0, 1.5)] == [0, None]


@pytest.mark.parametrize(("age_s", "known"), [(0.3, (39.2, -45)), (2, (39.2, None)), (9, None), (-9, None)])
def test_a_stale_pose_is_not_used(tell, drone, age_s, known):
    tell([fix(0), fix(60, 40)])
    pose = pose_at(drone.id, at(age_s))
    assert (pose and (pose.lat, pose.pitch)) == known


def test_only_a_frame_with_a_capture_time_and_no_position_borrows_one(tell, drone, other_drone):
    tell(fix(0))
    uploads = [
        queued(drone, captured_at=NOON),
        queued(drone, captured_at=NOON, lat=1, lon=2),
        queued(drone),
        queued(other_drone, captured_at=NOON),
    ]
    assert [bool(still_job(upload).reported_pose) for upload in uploads] == [True, False, False, False]


def test_late_repeated_or_fixless_reports_do_not_move_the_drone(tell, drone):
    for report in (
        fix(10, 39.3, state="landed"),
        fix(10, 39.3),
        fix(0, state="flying"),
        fix(11, 0, lon=0, battery_percent=40),
    ):
        assert tell(report).status_code == 202
    drone.refresh_from_db()
    assert (drone.lat, drone.state, drone.battery_percent, drone.fixes.count()) == (39.3, "landed", 40, 2)


@pytest.mark.parametrize(
    ("report", "cause"),
    [({"lat": 91, "lon": 0}, "lat: "), ({"captured_at": "2024-07-01T12:00"}, "timezone"), (fix(10**10), "ahead of")],
)
def test_a_bad_report_is_refused_with_its_cause(tell, report, cause):
    response = tell(report)
    assert (response.status_code, cause in response.json()["detail"]) == (422, True)
