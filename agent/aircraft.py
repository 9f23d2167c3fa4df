"""MAVLink messages in, the telemetry API's reports out. Whatever the aircraft has not said lately is left out."""

import math
from datetime import UTC, datetime
from typing import Any

from inference.media.metadata.overrides import HIGHEST_M, LOWEST_M, as_fix

REPORT_EVERY_S = 0.5
ANGLES_FRESH_S = 2
STATUS_FRESH_S = 10
ALTITUDE_AGREEMENT_M = 100  # at its first fix an autopilot can still be counting from zero

NOT_AN_AUTOPILOT, ARMED, FIX_3D, UNKNOWN_HEADING = 8, 128, 3, 65535
LANDED_STATES = {1: "landed", 2: "flying", 3: "flying", 4: "flying"}
YAW_LOCKED, YAW_FROM_NOSE, YAW_FROM_NORTH = 16, 32, 64


class Aircraft:
    def __init__(self) -> None:
        self._system: int | None = None
        self._heard: dict[str, tuple[float, Any]] = {}
        self._armed: bool | None = None
        self._fix: tuple[float, float] | None = None
        self._home: tuple[float, float] | None = None
        self._reported_at = -math.inf

    def hear(self, message: Any, at: float) -> dict[str, Any] | None:
        """A report, when one is due."""
        kind = message.get_type()
        if kind == "HEARTBEAT" and message.autopilot == NOT_AN_AUTOPILOT:  # a ground station, a gimbal, a camera
            return None
        if kind == "HEARTBEAT" and self._system is None:
            self._system = message.get_srcSystem()
        if message.get_srcSystem() != self._system:
            return None
        self._heard[kind] = at, message
        if kind == "HEARTBEAT":
            armed = bool(message.base_mode & ARMED)
            if armed and self._armed is False:  # autopilots set home on arming, and older ones do not announce it
                self._home = self._fix
            self._armed = armed
        elif kind == "HOME_POSITION":
            self._home = as_fix(message.latitude / 1e7, message.longitude / 1e7)
        elif kind == "GLOBAL_POSITION_INT" and abs(at - self._reported_at) >= REPORT_EVERY_S:
            self._reported_at = at
            return self._report(message, at)
        return None

    def _report(self, position: Any, at: float) -> dict[str, Any]:
        heading = None if position.hdg == UNKNOWN_HEADING else position.hdg / 100 % 360
        status, lens = self._fresh("SYS_STATUS", at), self._fresh("CAMERA_FOV_STATUS", at)
        numbers = self._place(position, at) | self._camera(heading, at)
        numbers["heading"] = heading
        numbers["hfov"] = lens.hfov if lens and 0 < lens.hfov < 179 else None
        if status and 0 <= status.battery_remaining <= 100:
            numbers["battery_percent"] = status.battery_remaining
        known = {name: round(value, 7) for name, value in numbers.items() if value is not None and math.isfinite(value)}
        return {"captured_at": datetime.fromtimestamp(at, UTC).isoformat(), "state": self._state(at), **known}

    def _place(self, position: Any, at: float) -> dict[str, float | None]:
        gps = self._fresh("GPS_RAW_INT", at)
        self._fix = None if gps and gps.fix_type < FIX_3D else as_fix(position.lat / 1e7, position.lon / 1e7)
        if not self._fix:
            return {}
        alt_m = position.alt / 1000
        agrees = not gps or abs(alt_m - gps.alt / 1000) < ALTITUDE_AGREEMENT_M
        home_lat, home_lon = self._home or (None, None)
        return {
            "lat": self._fix[0],
            "lon": self._fix[1],
            "alt_m": alt_m if agrees and LOWEST_M <= alt_m <= HIGHEST_M else None,
            "height_m": position.relative_alt / 1000,
            "home_lat": home_lat,
            "home_lon": home_lon,
        }

    def _camera(self, heading: float | None, at: float) -> dict[str, float | None]:
        """Only a gimbal knows where the camera points. The heading serves to turn its yaw from the nose to north."""
        from_north = False
        if gimbal := self._fresh("GIMBAL_DEVICE_ATTITUDE_STATUS", at, ANGLES_FRESH_S):
            if not any(gimbal.q):
                return {}
            yaw, pitch, roll = _euler_degrees(*gimbal.q)
            from_north = gimbal.flags & YAW_FROM_NORTH or gimbal.flags & (YAW_LOCKED | YAW_FROM_NOSE) == YAW_LOCKED
        elif mount := self._fresh("MOUNT_ORIENTATION", at, ANGLES_FRESH_S):
            yaw, pitch, roll = mount.yaw, mount.pitch, mount.roll
        else:  # not MOUNT_STATUS: on some mounts it is the servos' deflection, and nothing says on which
            return {}
        origin = 0 if from_north else heading
        return {"yaw": None if origin is None else (origin + yaw) % 360, "pitch": pitch, "roll": roll}

    def _state(self, at: float) -> str:
        extended = self._fresh("EXTENDED_SYS_STATE", at)
        return LANDED_STATES.get(extended.landed_state if extended else 0, "flying" if self._armed else "landed")

    def _fresh(self, kind: str, now: float, within_s: float = STATUS_FRESH_S) -> Any:
        at, message = self._heard.get(kind, (now, None))
        return message if abs(now - at) <= within_s else None


def _euler_degrees(w: float, x: float, y: float, z: float) -> tuple[float, float, float]:
    """Yaw, pitch and roll."""
    sine = 2 * (w * y - z * x) / (w * w + x * x + y * y + z * z)
    if abs(sine) > 0.999999:  # straight down, where yaw and roll are one turn and the usual formulas give noise
        return math.degrees(2 * math.atan2(z, w)), math.copysign(90, sine), 0
    yaw = math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
    roll = math.atan2(2 * (w * x + y * z), w * w - x * x - y * y + z * z)
    return math.degrees(yaw), math.degrees(math.asin(sine)), math.degrees(roll)
