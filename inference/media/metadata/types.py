"""Every maker's metadata, in one set of conventions. What was not recorded is None."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import Field


class Datum(StrEnum):
    """What a height is measured from. The two differ by up to 107 m."""

    SEA_LEVEL = "sea_level"
    ELLIPSOID = "ellipsoid"


@dataclass(frozen=True)
class Accuracy:
    """One standard deviation of each part of a pose. The defaults are plain GNSS, a compass and a gimbal."""

    position_m: float = 2.5
    alt_m: float = 5.0
    yaw_deg: float = 4.0
    tilt_deg: float = 1.0


@dataclass(frozen=True)
class Laser:
    """The distance to the centre of the picture, and where the camera worked that spot out to be."""

    range_m: float
    lat: float | None = None
    lon: float | None = None


@dataclass(frozen=True)
class Pose:
    """Where the camera was. Angles are degrees, applied in the order yaw, pitch, roll."""

    lat: float
    lon: float
    alt_m: float | None = None
    datum: Datum = Datum.SEA_LEVEL
    height_m: float | None = None  # above the take-off point, not above the ground
    home_lat: float | None = None
    home_lon: float | None = None
    yaw: float | None = None  # clockwise from true north, 0 to 360
    pitch: float | None = None  # 0 at the horizon, -90 straight down
    roll: float | None = None  # clockwise as seen from behind the camera
    upright: bool = False  # the angles describe the picture after its EXIF turn, where a gimbal's describe the sensor
    laser: Laser | None = None
    accuracy: Accuracy = Accuracy()


@dataclass(frozen=True)
class Lens:
    """Intrinsics in pixels of the picture as stored, with digital zoom included."""

    focal_xy: tuple[float, float]
    source: str
    focal_error: float  # one standard deviation, as a share of the focal length
    centre_offset_xy: tuple[float, float] = (0.0, 0.0)
    radial: tuple[float, float, float] = (0.0, 0.0, 0.0)
    tangential: tuple[float, float] = (0.0, 0.0)
    fisheye: bool = False


@dataclass(frozen=True)
class Camera:
    size_wh: tuple[int, int]  # of the upright picture
    lens: Lens
    make: str | None = None
    model: str | None = None
    orientation: int = 1  # EXIF
    focal_mm: float | None = None
    focal_35mm: float | None = None
    zoom: float = 1.0


@dataclass(frozen=True)
class Metadata:
    camera: Camera
    pose: Pose | None = None
    captured_at: datetime | None = None
    clock: datetime | None = None  # what the camera's clock showed, whether or not its zone is known
    xmp: Annotated[Mapping[str, str], Field(exclude=True)] = field(default_factory=dict, compare=False, repr=False)
