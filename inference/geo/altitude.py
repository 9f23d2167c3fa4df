"""How high the camera was, on the terrain's own scale."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from inference.geo.earth import Floats, Place
from inference.geo.terrain import Terrain
from inference.geo.types import SIGMAS_90
from inference.media.metadata import Datum, Pose

LOWEST_FLIGHT_M = 0.5
_TRUSTED_SIGMA_M = 10.0
_LARGEST_DATUM_ERROR_M = 107.0
# Where an unknown take-off point may be, as east + i * north: close to the drone, or on rings around it.
_AROUND = np.append(0, np.outer([100, 250, 600], np.exp(2j * np.pi * np.arange(8) / 8)))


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
    if above_home := aloft(_above_home(pose, terrain)):
        return _checked(recorded, above_home) if recorded and recorded.sigma_m < above_home.sigma_m else above_home
    if pose.height_m is None or pose.height_m < LOWEST_FLIGHT_M:
        return recorded
    trusted = recorded if pose.accuracy.alt_m <= _TRUSTED_SIGMA_M else None
    if beneath is None:
        return trusted
    guess = _above_nearby_ground(pose, pose.height_m, beneath, terrain)
    return _checked(trusted, guess) if trusted else _reconciled(guess, recorded)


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
    around_m = _heights_around(Place(round(pose.lat, 3), round(pose.lon, 3)), terrain, pose.datum)
    relief_m = math.sqrt(np.mean((around_m - beneath.metres) ** 2)) if around_m.size else _TRUSTED_SIGMA_M
    return Altitude(beneath.metres + height_m, math.hypot(relief_m, beneath.sigma_m, barometer_sigma_m(height_m), 3))


@lru_cache(maxsize=256)
def _heights_around(place: Place, terrain: Terrain, datum: Datum) -> Floats:
    heights_m = terrain.heights(*place.moved(_AROUND.real, _AROUND.imag), datum).metres
    return heights_m[np.isfinite(heights_m)]


def _checked(trusted: Altitude, other: Altitude) -> Altitude:
    """A good altitude stands, but is doubted if the take-off point contradicts it: the model's datum may be wrong."""
    apart_m = abs(trusted.metres - other.metres)
    if apart_m <= 3 * math.hypot(trusted.sigma_m, other.sigma_m):
        return trusted
    return Altitude(trusted.metres, min(apart_m, _LARGEST_DATUM_ERROR_M) / SIGMAS_90)


def _reconciled(guess: Altitude, recorded: Altitude | None) -> Altitude:
    """Weigh two doubtful altitudes. A barometer can be out by a kilometre, and is then ignored."""
    if recorded is None:
        return guess
    spread_m = math.hypot(guess.sigma_m, recorded.sigma_m)
    if abs(recorded.metres - guess.metres) > 3 * spread_m:
        return Altitude(guess.metres, 2 * guess.sigma_m)
    share = (guess.sigma_m / spread_m) ** 2
    return Altitude(guess.metres + share * (recorded.metres - guess.metres), recorded.sigma_m * math.sqrt(share))
