"""A JPEG, PNG, TIFF or WebP file, recognised by its content, becomes a Frame."""

from datetime import tzinfo
from io import BytesIO
from pathlib import Path

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from inference.media.decoding import Pixels, decode_jpeg, decode_whole, orientation_of, upright
from inference.media.errors import UnreadableMedia
from inference.media.frame import WORKING_SIDE, Frame, Modality
from inference.media.header import MAX_PIXELS, open_header, probe
from inference.media.metadata import Metadata, Overrides, read_metadata

__all__ = ["open_still", "probe"]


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
    metadata = read_metadata(image, overrides, zone)
    if isinstance(image, JpegImageFile):
        return _open_jpeg(data, image, metadata, modality)
    pixels = decode_whole(data)
    if pixels.ndim == 2:
        import numpy as np

        low, high = float(pixels.min()), float(pixels.max())
        pixels = np.dstack([((pixels - low) * (255 / max(high - low, 1e-6))).astype(np.uint8)] * 3)
    return Frame.from_pixels(pixels, metadata, modality)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnreadableMedia(f"The file cannot be read: {error.strerror}.") from error


def _open_jpeg(data: bytes, image: Image.Image, metadata: Metadata, modality: Modality | None) -> Frame:
    orientation = orientation_of(image)

    def decode(long_side: int) -> Pixels:
        return upright(decode_jpeg(data, image.size, long_side), orientation)

    size_wh = (image.height, image.width) if orientation >= 5 else image.size
    pixels = decode(WORKING_SIDE)
    return Frame(metadata, size_wh, pixels, Frame.from_pixels(pixels, metadata, modality).thermal, decode)
