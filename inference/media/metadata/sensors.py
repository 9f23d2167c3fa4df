"""Sensors whose files leave out the 35 mm equivalent, or give one that cannot be used."""

import math
import re
from dataclasses import dataclass

from inference.media.metadata.makers import camera_name
from inference.media.metadata.tags import Tags


@dataclass(frozen=True)
class Sensor:
    cameras: str  # a pattern for the start of "make model"
    width_mm: float
    focal_mm: float | None = None  # for files that do not give it
    fisheye: bool = False


_VISIBLE = (
    Sensor("parrot (bebop|disco)", 5.73, 1.83, fisheye=True),
    Sensor("parrot anafi$", 5.5, 4.0),
    Sensor("teledyne flir hadron", 6.48),
)
_THERMAL = (
    Sensor("(dji|flir).* 336", 5.71),
    Sensor("dji (flir|xt|zenmuse ?xt)|flir", 10.88),  # 640 pixels of 17 um
    Sensor("dji (mavic2-enterprise-advanced|m2ea)", 7.68, 9.1),  # 640 of 12 um
    Sensor("dji (zh20t|m30t|m3t)|autel|camera xl7", 7.68),
    Sensor("teledyne flir boson 640$", 7.68, 13.6),
    Sensor("teledyne flir boson 640", 7.68),
    Sensor("skydio x2", 3.84, 9.1),  # 320 of 12 um, enlarged to 640
    Sensor("skydio vt300", 7.68, 13.6),
)
_THERMAL_SIZES = {(160, 120), (320, 256), (336, 256), (640, 512), (1280, 1024)}
_LARGEST_THERMAL_CROP_FACTOR = 5.2
_NARROW_TAU = Sensor("", 5.71)


def is_thermal(tags: Tags, size_wh: tuple[int, int]) -> bool:
    """Which half of a dual camera took the picture: both write the same model name."""
    source = tags.text("drone-dji:ImageSource", "drone-skydio:CameraSource", "Camera:BandName", "FLIR:BandName")
    if source:
        return source.lower().startswith(("infrared", "lwir"))
    crop_factor = (tags.number("FocalLengthIn35mmFilm") or 0) / (tags.number("FocalLength") or math.inf)
    if crop_factor > _LARGEST_THERMAL_CROP_FACTOR:  # a colour picture, though it may have been shrunk to a thermal size
        return False
    return (tags.number("ExifImageWidth") or size_wh[0], tags.number("ExifImageHeight") or size_wh[1]) in _THERMAL_SIZES


def sensor_of(tags: Tags, size_wh: tuple[int, int]) -> Sensor | None:
    if size_wh == (336, 256):
        return _NARROW_TAU
    name = camera_name(tags)
    sensors = _THERMAL if is_thermal(tags, size_wh) else _VISIBLE
    return next((sensor for sensor in sensors if re.match(sensor.cameras, name)), None)
