"""Where each drone is, and where it looks. Places here are north + east j, which makes a phase a bearing."""

import cmath
import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from inference.geo.earth import Place
from monitor.exercise.world.camera import Camera

SPEED_M_S = 12.0
FIRST_FINDS_IT_S, NEXT_JOINS_S = 7.0, 10.0
AIM_ABOVE_M = 48  # the fire, so that its plume is in the picture too
CIRCUIT_RADIUS_M = 800


class Position(NamedTuple):
    camera: Camera
    heading: float


class Route(Protocol):
    def position(self, drone: int, time_s: float) -> Position: ...


@dataclass(frozen=True)
class Patrol:
    """Each drone flies a straight leg looking away from the fire, then turns its camera on it and circles it."""

    drones: int

    def position(self, drone: int, time_s: float) -> Position:
        radius_m, up_m = 290 + 15 * (drone % 3), 130 + 5 * drone
        flown_m = SPEED_M_S * (time_s - FIRST_FINDS_IT_S - NEXT_JOINS_S * drone / max(self.drones / 3, 1))
        outward = cmath.rect(1, math.tau * drone / self.drones + max(flown_m, 0) / radius_m)
        place = outward * (radius_m + 1j * min(flown_m, 0))
        heading = math.degrees(cmath.phase(outward * 1j))
        if flown_m < 0:
            yaw, pitch = heading - 45, -26.0
        else:
            yaw = heading + 90 + 5 * math.sin(time_s / 7 + drone)
            pitch = -math.degrees(math.atan2(up_m - AIM_ABOVE_M, radius_m))
        return Position(Camera(place.imag, place.real, up_m, yaw % 360, pitch), heading % 360)


@dataclass(frozen=True)
class Circuit:
    """A wide circle, looking ahead and down, so that any point of any picture is on the ground."""

    drones: int

    def position(self, drone: int, time_s: float) -> Position:
        bearing = math.tau * drone / self.drones + SPEED_M_S * time_s / CIRCUIT_RADIUS_M
        place, heading = cmath.rect(CIRCUIT_RADIUS_M, bearing), (math.degrees(bearing) + 90) % 360
        return Position(Camera(place.imag, place.real, 110, heading, -50), heading)


def pose_of(camera: Camera, origin: Place) -> dict[str, float]:
    """As the API's fields, for a drone that took off level with the origin."""
    lat, lon = origin.at(camera.east, camera.north)
    angles = {"yaw": camera.yaw, "pitch": camera.pitch, "roll": 0, "hfov": camera.hfov}
    return {"lat": lat, "lon": lon, "height_m": camera.up, **angles}
