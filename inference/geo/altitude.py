"""How high the camera was, on the terrain's own scale."""

import math
from typing import NamedTuple

import numpy as np

from inference.geo.earth import Place
from inference.geo.terrain import Terrain
from inference.media.metadata import Pose

LOWEST_FLIGHT_M = 0.5
_TRUSTED_SIGMA_M = 10.0
# Where an unknown take-off point may be, as east + i * north: under the drone, or on rings around it.
_AROUND = np.append(0, np.outer([100, 300, 800], np.exp(2j * np.pi * np.arange(8) / 8)))


class Altitude(NamedTuple):
    metres: float
    sigma_m: float


def barometer_sigma_m(height_m: float) -> float:
    return math.hypot(1.5, 0.015 * height_m)


def camera_altitude(pose: Pose, terrain: Terrain) -> Altitude | None:
    """The best-founded altitude that does not put the camera under the ground."""
    beneath = ground_at(terrain, Place(pose.lat, pose.lon), pose)

    def aloft(altitude: Altitude | None) -> Altitude | None:
        return None if altitude and beneath and altitude.metres < beneath.metres + LOWEST_FLIGHT_M else altitude

    recorded = aloft(None if pose.alt_m is None else Altitude(pose.alt_m, pose.accuracy.alt_m))
    sound = [altitude for altitude in (recorded, aloft(_above_home(pose, terrain))) if altitude]
    best = min(sound, key=lambda altitude: altitude.sigma_m, default=None)
    if pose.height_m is None or (best and (best is not recorded or best.sigma_m <= _TRUSTED_SIGMA_M)):
        return best
    if beneath is None:
        return None
    return aloft(_reconcile(_above_nearby_ground(pose, pose.height_m, beneath, terrain), recorded))


def ground_at(terrain: Terrain, place: Place, pose: Pose) -> Altitude | None:
    (metres,), (sigma_m,) = terrain.heights(np.array([place.lat]), np.array([place.lon]), pose.datum)
    return None if math.isnan(metres) else Altitude(float(metres), float(sigma_m))


def _above_home(pose: Pose, terrain: Terrain) -> Altitude | None:
    if pose.height_m is None or pose.home_lat is None or pose.home_lon is None:
        return None
    home = ground_at(terrain, Place(pose.home_lat, pose.home_lon), pose)
    return home and Altitude(home.metres + pose.height_m, math.hypot(home.sigma_m, barometer_sigma_m(pose.height_m)))


def _above_nearby_ground(pose: Pose, height_m: float, beneath: Altitude, terrain: Terrain) -> Altitude:
    """As if the drone had climbed from the ground under it, which is as doubtful as the country is hilly."""
    around = terrain.heights(*Place(pose.lat, pose.lon).moved(_AROUND.real, _AROUND.imag), pose.datum).metres
    relief_m = math.sqrt(np.nansum((around - beneath.metres) ** 2) / max(np.isfinite(around).sum() - 1, 1))
    return Altitude(beneath.metres + height_m, math.hypot(relief_m, beneath.sigma_m, barometer_sigma_m(height_m), 3))


def _reconcile(guess: Altitude, recorded: Altitude | None) -> Altitude:
    """Weigh two doubtful altitudes. A barometer can be out by a kilometre, and is then ignored."""
    if recorded is None:
        return guess
    spread_m = math.hypot(guess.sigma_m, recorded.sigma_m)
    if abs(recorded.metres - guess.metres) > 3 * spread_m:
        return Altitude(guess.metres, 2 * guess.sigma_m)
    share = (guess.sigma_m / spread_m) ** 2
    return Altitude(guess.metres + share * (recorded.metres - guess.metres), recorded.sigma_m * math.sqrt(share))
