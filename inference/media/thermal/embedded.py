"""The radiometric frame that some cameras put in a JPEG beside the picture they rendered."""

from dataclasses import replace

from PIL.JpegImagePlugin import JpegImageFile

from inference.media.decoding import orientation_of, upright
from inference.media.thermal.dji import read_dji
from inference.media.thermal.flir import read_flir
from inference.media.thermal.picture import Thermal
from inference.media.thermal.radiometry import from_raw


def from_jpeg(image: JpegImageFile) -> Thermal | None:
    raw = read_dji(image.applist) or read_flir(image.applist)
    if raw is None:
        return None
    orientation = orientation_of(image)
    celsius = None if raw.celsius is None else upright(raw.celsius, orientation)
    return from_raw(replace(raw, counts=upright(raw.counts, orientation), celsius=celsius))
