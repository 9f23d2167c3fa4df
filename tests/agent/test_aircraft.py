import math

import pytest
from pymavlink.dialects.v20 import ardupilotmega as mav

from agent.aircraft import Aircraft
from agent.errors import PushError
from agent.mavlink import replay
from agent.spool import Spool
from tests.agent.imagery import write
from tests.shared import sample

AUTOPILOT = mav.MAVLink_heartbeat_message(2, 3, mav.MAV_MODE_FLAG_SAFETY_ARMED, 0, 4, 3)
FACING_EAST = mav.MAVLink_global_position_int_message(0, 392000000, -84000000, 300_000, 100_000, 0, 0, 0, 9000)
ANGLES = ("yaw", "pitch", "roll")


def report_after(*messages, seconds=0):
    aircraft = Aircraft()
    for message in (AUTOPILOT, *messages):
        aircraft.hear(message, 1000)
    return aircraft.hear(FACING_EAST, 1000 + seconds)


def gimbal(yaw, pitch, flags):
    half_yaw, half_pitch = math.radians(yaw / 2), math.radians(pitch / 2)
    cy, sy, cp, sp = math.cos(half_yaw), math.sin(half_yaw), math.cos(half_pitch), math.sin(half_pitch)
    q = [cy * cp, -sy * sp, cy * sp, sy * cp]
    return mav.MAVLink_gimbal_device_attitude_status_message(0, 0, 0, flags, q, 0, 0, 0, 0)


def test_the_airframe_says_nothing_of_the_camera():
    assert report_after(mav.MAVLink_attitude_message(0, 0.1, 0.2, 0.3, 0, 0, 0)) == {
        "captured_at": "1970-01-01T00:16:40+00:00",
        "state": "flying",
        "lat": 39.2,
        "lon": -8.4,
        "alt_m": 300,
        "height_m": 100,
        "heading": 90,
    }


@pytest.mark.parametrize(
    ("message", "angles"),
    [
        (mav.MAVLink_mount_orientation_message(0, 2, -45, -100), (350, -45, 2)),
        (gimbal(30, -45, mav.GIMBAL_DEVICE_FLAGS_YAW_IN_VEHICLE_FRAME), (120, -45, 0)),
        (gimbal(30, -45, mav.GIMBAL_DEVICE_FLAGS_YAW_IN_EARTH_FRAME), (30, -45, 0)),
        (gimbal(30, -45, mav.GIMBAL_DEVICE_FLAGS_YAW_LOCK), (30, -45, 0)),
        (gimbal(30, -90, 0), (120, -90, 0)),
    ],
)
def test_a_gimbal_gives_the_cameras_angles_for_as_long_as_it_is_heard(message, angles):
    assert [report_after(message)[name] for name in ANGLES] == pytest.approx(angles, abs=1e-4)
    assert not report_after(message, seconds=5).keys() & set(ANGLES)


def test_no_fix_is_no_position():
    assert "lat" not in report_after(mav.MAVLink_gps_raw_int_message(0, 1, 0, 0, 0, 0, 0, 0, 0, 0))


def test_a_real_flight_is_replayed(tmp_path):
    replay(sample("drone/ardupilot_flight.tlog"), spool := Spool(tmp_path / "spool.sqlite3"))
    reports = list(spool.telemetry(10_000).values())
    placed = [report for report in reports if "lat" in report]
    flying = [report for report in placed if report["state"] == "flying"]
    assert 1000 < len(placed) < len(reports)
    assert all((report["lat"], report["lon"]) == pytest.approx((-35.362, 149.165), abs=0.01) for report in placed)
    altitudes_m = [report["alt_m"] for report in placed if "alt_m" in report]
    assert 570 < min(altitudes_m) < max(altitudes_m) < 650
    assert all(report["home_lat"] == pytest.approx(-35.3623, abs=0.001) for report in flying)
    assert (reports[0]["state"], len(flying) > 300, reports[-1]["state"]) == ("landed", True, "landed")
    assert reports[0]["captured_at"].startswith("2015-07-05")
    assert reports[-1]["battery_percent"] < 50


@pytest.mark.parametrize("content", ["", "not a log at all " * 100])
def test_a_log_with_no_positions_is_refused(tmp_path, content):
    with pytest.raises(PushError, match="no MAVLink positions"):
        replay(write(tmp_path / "a.tlog", content), Spool(tmp_path / "spool.sqlite3"))
