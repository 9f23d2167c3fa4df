from dataclasses import dataclass
from datetime import datetime

from inference.media.metadata.overrides import as_fix

METRES_PER_FOOT = 0.3048


@dataclass(frozen=True, slots=True)
class Fix:
    """One moment of a flight. What was not recorded is None. Angles are degrees, as in a Pose."""

    offset_s: float | None = None  # from the start of the video or log
    clock: datetime | None = None  # has a zone only if the file states one
    lat: float | None = None
    lon: float | None = None
    alt_m: float | None = None  # above sea level, roughly
    alt_doubtful: bool = False  # the file does not say what `alt_m` is measured from
    height_m: float | None = None  # above the take-off point
    home_lat: float | None = None
    home_lon: float | None = None
    yaw: float | None = None  # of the camera, like pitch and roll
    pitch: float | None = None
    roll: float | None = None
    heading: float | None = None  # of the aircraft, which the camera need not share
    focal_35mm: float | None = None
    zoom: float | None = None  # digital
    recording: bool | None = None


def position(lat: float | None, lon: float | None) -> tuple[float, float] | tuple[None, None]:
    return as_fix(lat, lon) or (None, None)


def bearing(degrees: float | None) -> float | None:
    return None if degrees is None else round(degrees % 360, 6)
