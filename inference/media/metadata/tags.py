"""EXIF and XMP behind one look-up, which answers None for anything missing or damaged."""

import math
import struct
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from PIL import Image
from PIL.ExifTags import GPSTAGS, IFD, TAGS, Base

from inference.media.metadata.xmp import flatten

_DJI_NOTE_ANGLES = {9: "MakerNote.CameraPitch", 10: "MakerNote.CameraYaw", 11: "MakerNote.CameraRoll"}
_TIFF_FLOAT = 11


@dataclass(frozen=True)
class Tags:
    """XMP tags have a prefix (`drone-dji:RtkFlag`) and EXIF tags have none (`FocalLength`).

    Each look-up takes several names, and answers with the first that holds a usable value.
    """

    exif: Mapping[str, Any] = field(default_factory=dict)
    xmp: Mapping[str, str] = field(default_factory=dict)

    def raw(self, name: str) -> Any:
        return (self.xmp if ":" in name else self.exif).get(name)

    def text(self, *names: str) -> str | None:
        for value in map(self.raw, names):
            if isinstance(value, bytes):
                value = value.decode(errors="replace")
            if isinstance(value, str) and (text := value.partition("\0")[0].strip()):
                return text
        return None

    def number(self, *names: str, within: tuple[float, float] = (-math.inf, math.inf)) -> float | None:
        numbers = (as_number(self.raw(name)) for name in names)
        return next((number for number in numbers if number is not None and within[0] <= number <= within[1]), None)

    def numbers(self, name: str) -> list[float]:
        """A comma-separated list, after the `date;` that DJI puts first. One bad item spoils it."""
        items = [as_number(item) for item in (self.text(name) or "").rpartition(";")[2].split(",")]
        numbers = [item for item in items if item is not None]
        return numbers if len(numbers) == len(items) else []


def as_number(value: Any) -> float | None:
    """A finite float from a number, a rational, or the text of either."""
    try:
        numerator, slash, denominator = value.partition("/") if isinstance(value, str) else (value, "", "")
        number = float(numerator) / float(denominator) if slash else float(numerator)
    except (TypeError, ValueError, ArithmeticError):
        return None
    return number if math.isfinite(number) else None


def read_tags(image: Image.Image) -> Tags:
    packet = image.info.get("xmp")
    if isinstance(packet, bytes):
        packet = packet.decode(errors="replace")
    return Tags(_read_exif(image), flatten(packet) if isinstance(packet, str) else {})


def _read_exif(image: Image.Image) -> dict[str, Any]:
    tags: dict[str, Any] = {}
    # Pillow raises a dozen kinds of error on damaged EXIF, and one bad directory must not cost the others.
    with suppress(Exception):
        exif = Image.Image.getexif(image)  # PNG's own method decodes the picture in search of a late chunk
        for directory, names in ((IFD.GPSInfo, GPSTAGS), (IFD.Exif, TAGS)):
            with suppress(Exception):
                tags |= {names[tag]: value for tag, value in exif.get_ifd(directory).items() if tag in names}
        for tag in (Base.Make, Base.Model, Base.Orientation):
            with suppress(Exception):
                tags[tag.name] = exif[tag]
    return tags | _dji_note_angles(tags.get("MakerNote"))


def _dji_note_angles(note: Any) -> dict[str, float]:
    """Phantoms repeat the gimbal angles in the maker note, which outlives the XMP in many editors."""
    if not isinstance(note, bytes) or note[10:14] != b"DJI\0" or len(note) < 134:
        return {}
    entries = struct.iter_unpack("<HHIf", note[2:134])
    return {
        _DJI_NOTE_ANGLES[tag]: value
        for tag, kind, _, value in entries
        if tag in _DJI_NOTE_ANGLES and kind == _TIFF_FLOAT
    }
