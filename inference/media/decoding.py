"""Bytes to upright pixels, or an error: never a picture that is only partly there.

Pillow and OpenCV fill the rest of a damaged JPEG with grey and say nothing, which would read as "no fire".
simplejpeg passes on libjpeg-turbo's warnings, so JPEGs go through it.
"""

import math
import re
from io import BytesIO
from typing import Any

import cv2
import numpy as np
import simplejpeg  # type: ignore[import-untyped]
from numpy.typing import NDArray
from PIL import ExifTags, Image

from inference.media.errors import UnreadableMedia

Pixels = NDArray[np.uint8]

DAMAGED = "The picture is truncated or corrupt: part of it cannot be decoded."

# Some encoders pad a scan with a few bytes. Hundreds left over mean that the decoder lost its place.
_LOST_DATA = re.compile(r"premature end|bad \w+ code|instead of RST|\d{3} extraneous bytes before marker 0xd\d", re.I)
_FILLER_GREY = 128


def shrunk(size_wh: tuple[int, int], long_side: int) -> tuple[int, int]:
    """The size at the coarsest of JPEG's fast DCT scales that still gives `long_side` pixels."""
    shrink = next((factor for factor in (8, 4, 2) if max(size_wh) >= long_side * factor), 1)
    return math.ceil(size_wh[0] / shrink), math.ceil(size_wh[1] / shrink)


def decode_jpeg(data: bytes, size_wh: tuple[int, int], long_side: int) -> Pixels:
    """Decode as stored, and shrunk."""
    width, height = shrunk(size_wh, long_side)
    try:
        pixels: Pixels = simplejpeg.decode_jpeg(data, min_width=width, min_height=height)
    except ValueError as warning:
        if _LOST_DATA.search(str(warning)):
            raise UnreadableMedia(DAMAGED) from warning
        return _decode_unusual_jpeg(data)
    return pixels


def _decode_unusual_jpeg(data: bytes) -> Pixels:
    """Only libjpeg's first warning is reported, so a harmless one can hide a missing end."""
    pixels = _to_rgb(load(data))
    if (pixels[-1, -16:] == _FILLER_GREY).all():
        raise UnreadableMedia(DAMAGED)
    return pixels


def pixels_of(image: Image.Image) -> NDArray[Any]:
    """An upright PNG, TIFF or WebP: HxWx3 bytes, or HxW as stored when it is deeper than 8 bits."""
    pixels = np.asarray(image) if image.mode.startswith(("I", "F")) else _to_rgb(image)
    return upright(pixels, orientation_of(image))  # Pillow turns a TIFF itself, and then drops the tag


def load(data: bytes) -> Image.Image:
    try:
        Image.open(BytesIO(data)).verify()  # loading alone skips a PNG's checksums
        image = Image.open(BytesIO(data))
        image.load()
    except Exception as error:  # Pillow's decoders raise almost anything on damaged data
        raise UnreadableMedia(DAMAGED) from error
    return image


def _to_rgb(image: Image.Image) -> Pixels:
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return np.array(image.convert("RGB"))


def exif_tag(image: Image.Image, tag: int) -> object:
    try:
        return Image.Image.getexif(image).get(tag)  # PNG's own method would decode the picture
    except Exception:  # noqa: BLE001 - broken metadata must not stop the picture from being analysed
        return None


def orientation_of(image: Image.Image) -> int:
    value = exif_tag(image, ExifTags.Base.Orientation)
    return value if isinstance(value, int) and 1 <= value <= 8 else 1


def upright(pixels: NDArray[Any], orientation: int) -> NDArray[Any]:
    if orientation >= 5:
        pixels = cv2.transpose(np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("=")))
    flip = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.get(orientation)
    return pixels if flip is None else cv2.flip(pixels, flip)
