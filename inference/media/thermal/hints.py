"""What a file says about being thermal, apart from its pixels.

The maker's name proves nothing: FLIR and Teledyne FLIR also put it on their visible-light pictures.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from PIL import ExifTags, Image

from inference.media.decoding import exif_tag

LONG_WAVE_NM = 7000

_SOURCE_TAGS = ("ImageSource", "CameraSource", "BandName")  # DJI, Skydio, and those who follow Pix4D
_THERMAL_SOURCE = re.compile(r"^(infrared|thermal)|lwir", re.I)  # not "near infrared", which shows no heat

# DJI writes the palette in use as the image description.
_POLARITIES = {"whitehot": "white-hot", "blackhot": "black-hot"}
_COLOUR_PALETTES = {"ironred", "hotiron", "fulgurite", "medical", "arctic", "rainbow1", "rainbow2", "tint"}


@dataclass(frozen=True)
class Hints:
    declared: bool = False  # the file or its sender says that it is thermal
    polarity: str | None = None
    single_channel: bool = False  # a colour camera writes three, even in fog
    kelvin_per_count: float | None = None


def read_hints(image: Image.Image, xmp: Mapping[str, str], declared: bool) -> Hints:
    tags = {name.rpartition(":")[2]: value for name, value in xmp.items()}
    description = str(exif_tag(image, ExifTags.Base.ImageDescription)).strip("\0 ").lower()
    return Hints(
        declared=declared
        or description in _POLARITIES.keys() | _COLOUR_PALETTES
        or any(_THERMAL_SOURCE.search(tags.get(name, "")) for name in _SOURCE_TAGS)
        or _number(tags.get("CentralWavelength", "")) >= LONG_WAVE_NM,
        polarity=_POLARITIES.get(description),
        single_channel=len(image.getbands()) == 1 and image.mode != "P",
        kelvin_per_count=_kelvin_per_count(tags),
    )


def _kelvin_per_count(tags: Mapping[str, str]) -> float | None:
    if "ThermalCalibrationParameters" in tags:  # MicaSense
        return 0.01
    return _number(tags.get("TlinearGain", "")) or None  # FLIR writes 0 for a camera that cannot measure


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return 0
