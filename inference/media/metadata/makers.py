"""Each maker's conventions. The first row that matches the camera's make and model applies."""

import re
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from inference.media.metadata.tags import Tags
from inference.media.metadata.types import Accuracy, Datum


class Mount(Enum):
    """What a set of angles describes."""

    GIMBAL = auto()  # the camera; pitch 0 is the horizon
    GIMBAL_FROM_NADIR = auto()  # the camera; pitch 0 is straight down and 90 the horizon
    BELLY = auto()  # an airframe whose camera looks straight down, so roll swings the view sideways
    ON_AIRFRAME = auto()  # the camera, relative to the airframe


@dataclass(frozen=True)
class Angles:
    tag: str  # with {} for Yaw, Pitch and Roll
    mount: Mount = Mount.GIMBAL
    roll_sign: int = 1


@dataclass(frozen=True)
class Maker:
    cameras: str  # a pattern for the start of "make model"
    angles: tuple[Angles, ...] = ()
    airframe: str | None = None  # like Angles.tag
    gimbal_pans: bool = True
    prefixes: tuple[str, ...] = ()  # of DJI-style XMP: position, altitudes, RTK, laser and calibration
    height: tuple[str, ...] = ()  # further tags for the height above take-off
    datum: Datum = Datum.SEA_LEVEL
    accuracy: Accuracy = field(default_factory=Accuracy)
    clock_is_utc: bool = False
    zoom_error: float = 0.2  # of the focal length, once the picture is zoomed

    def named(self, *names: str) -> list[str]:
        return [f"{prefix}:{name}" for prefix in self.prefixes for name in names]


_DJI = Maker(
    "dji|hasselblad",
    (Angles("drone-dji:Gimbal{}Degree"), Angles("MakerNote.Camera{}")),
    airframe="drone-dji:Flight{}Degree",
    prefixes=("drone-dji",),
    accuracy=Accuracy(alt_m=30),  # without RTK the altitude follows a barometer, and so the weather
)
_AUTEL = Maker(
    "autel",
    (Angles("drone:Gimbal{}Degree"), Angles("drone-dji:Gimbal{}Degree"), Angles("Camera:{}", Mount.GIMBAL_FROM_NADIR)),
    prefixes=("drone", "drone-dji"),
    height=("Camera:AboveGroundAltitude",),
    accuracy=Accuracy(alt_m=15),  # old firmware labels it ellipsoidal, but it behaves as sea level
)
_SKYDIO = Maker(
    "skydio",
    (Angles("drone-skydio:CameraOrientationNED/{}"),),  # its FLU twin has the opposite pitch and no north
    prefixes=("drone-skydio",),
    height=("drone-skydio:CameraPositionFLU/Z",),
    clock_is_utc=True,
)
_ANAFI = Maker(
    "parrot anafi",
    (Angles("drone-parrot:Camera{}Degree"),),
    height=("Camera:AboveGroundAltitude",),
    zoom_error=0.4,
)
_UNKNOWN = Maker("", height=("FLIR:MAVRelativeAltitude",), accuracy=Accuracy(alt_m=20))

MAKERS = (
    replace(_DJI, cameras=r"hasselblad|dji (fc(?!350|550|65)|l\dd|m[34][emt]|mavic)", gimbal_pans=False),
    _DJI,
    replace(_AUTEL, cameras=r"(camera|autel.*) xl715", angles=(*_AUTEL.angles[:2], Angles("Camera:{}"))),
    _AUTEL,
    _SKYDIO,
    replace(_ANAFI, cameras="parrot anafi ?ai", datum=Datum.ELLIPSOID),
    _ANAFI,
    Maker(
        "parrot (bebop|disco)",
        (Angles("Camera:{}", Mount.BELLY),),
        height=("Camera:AboveGroundAltitude",),
        accuracy=Accuracy(alt_m=15, tilt_deg=3),
    ),
    Maker(
        "sensefly",
        (Angles("Camera:{}", Mount.BELLY, roll_sign=-1), Angles("sensefly:{}", Mount.BELLY, roll_sign=-1)),
        accuracy=Accuracy(alt_m=20, yaw_deg=6, tilt_deg=5),  # a wing with no gimbal
    ),
    Maker(
        "teledyne flir|teal",
        (Angles("exif:Camera{}", Mount.ON_AIRFRAME),),
        airframe="exif:Platform{}",
        accuracy=Accuracy(tilt_deg=2),
    ),
)

# With the make edited out, only a tag that one maker alone writes will do: `Camera:Pitch` has three meanings.
_BY_TAG = {
    "drone-dji:GimbalPitchDegree": _DJI,
    "drone:GimbalPitchDegree": _AUTEL,
    "drone-skydio:CameraOrientationNED/Pitch": _SKYDIO,
    "drone-parrot:CameraPitchDegree": _ANAFI,
}


def make_and_model(tags: Tags) -> tuple[str | None, str | None]:
    return tags.text("Make", "tiff:Make"), tags.text("Model", "tiff:Model")


def camera_name(tags: Tags) -> str:
    return " ".join(part or "" for part in make_and_model(tags)).lower()


def maker_of(tags: Tags) -> Maker:
    name = camera_name(tags)
    by_name = [maker for maker in MAKERS if re.match(maker.cameras, name)]
    by_tag = [maker for tag, maker in _BY_TAG.items() if tag in tags.xmp]
    return (*by_name, *by_tag, _UNKNOWN)[0]
