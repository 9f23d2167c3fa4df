"""A JPEG, PNG, TIFF or WebP file, recognised by its content, becomes a Frame."""

from dataclasses import replace
from datetime import tzinfo
from io import BytesIO
from pathlib import Path

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from inference.media.decoding import Pixels, decode_jpeg, load, orientation_of, pixels_of, upright
from inference.media.errors import UnreadableMedia
from inference.media.frame import WORKING_SIDE, Frame, Modality
from inference.media.header import MAX_PIXELS, open_header
from inference.media.heights import sign_of_heights
from inference.media.metadata import Metadata, Overrides, read_metadata
from inference.media.thermal import Hints, as_photo, fill_gaps, from_deep, from_jpeg, from_picture, read_hints, render


def open_still(
    source: bytes | Path,
    overrides: Overrides | None = None,
    zone: tzinfo | None = None,
    modality: Modality | None = None,
    max_pixels: int = MAX_PIXELS,
) -> Frame:
    """`modality` is the sender's word, and overrides whatever the file suggests."""
    data = source if isinstance(source, bytes) else _read(source)
    image = open_header(BytesIO(data), max_pixels)
    if is_png := image.format == "PNG":  # its tags may follow its pixels
        image = load(data)
    metadata = read_metadata(image, overrides, zone)
    hints = read_hints(image, metadata.xmp, declared=modality == Modality.THERMAL)
    if isinstance(image, JpegImageFile):
        frame = _open_jpeg(data, image, metadata, hints)
    else:
        frame = _open_whole(image if is_png else load(data), metadata, hints)
    return replace(frame, thermal=None) if modality == Modality.RGB else frame


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnreadableMedia(f"The file cannot be read: {error.strerror}.") from error


def _open_jpeg(data: bytes, image: JpegImageFile, metadata: Metadata, hints: Hints) -> Frame:
    orientation = orientation_of(image)
    width, height = image.size

    def decode(long_side: int) -> Pixels:
        return upright(decode_jpeg(data, (width, height), long_side), orientation)

    pixels = decode(WORKING_SIDE)
    size_wh = (height, width) if orientation >= 5 else (width, height)
    return Frame(metadata, size_wh, pixels, from_jpeg(image) or from_picture(pixels, hints), decode)


def _open_whole(image: Image.Image, metadata: Metadata, hints: Hints) -> Frame:
    pixels = pixels_of(image)
    size_wh = (pixels.shape[1], pixels.shape[0])
    if pixels.ndim == 2:
        if not hints.declared and (sign := sign_of_heights(image)):
            raise UnreadableMedia(f"The file is an elevation model, not a picture: {sign}.")
        values = fill_gaps(pixels)
        if thermal := from_deep(values, pixels.dtype.kind == "f", hints):
            return Frame(metadata, size_wh, render(values), thermal)
        pixels = as_photo(values)
    return Frame(metadata, size_wh, pixels, from_picture(pixels, hints))
