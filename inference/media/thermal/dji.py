"""The sensor frame in a DJI R-JPEG, without DJI's SDK.

Some encodings hold 1/64 kelvin before any correction for emissivity and distance, which reads low on hot
ground. The others hold counts. One model may write either, so the parameter block decides, not the model's name.
"""

import math
import struct
from collections.abc import Sequence

import numpy as np

from inference.media.thermal.radiometry import ZERO_CELSIUS, RawFrame, percentiles

COUNTS_PER_KELVIN = 64
SMALLEST_FRAME_PX = 160 * 120


def read_dji(segments: Sequence[tuple[str, bytes]]) -> RawFrame | None:
    app3, app4 = (b"".join(data for name, data in segments if name == wanted) for wanted in ("APP3", "APP4"))
    for frame, parameters in ((app3, app4), (app4, b"")):  # the XT S keeps its frame in APP4
        if shape := _shape(len(frame)):
            counts = np.frombuffer(frame, "<u2").reshape(shape)
            celsius = counts.astype(np.float32) / COUNTS_PER_KELVIN - ZERO_CELSIUS
            in_kelvin = _promises_kelvin(parameters) and -70 < percentiles(celsius, 25)[0] < 200
            return RawFrame("dji", counts, celsius if in_kelvin else None)
    return None


def _shape(byte_count: int) -> tuple[int, int] | None:
    """The picture's own size is no guide: it may be enlarged from the sensor's."""
    for rows, columns in ((4, 5), (3, 4)):
        unit = math.isqrt(byte_count // (2 * rows * columns))
        if byte_count == 2 * rows * columns * unit**2 >= 2 * SMALLEST_FRAME_PX:
            return rows * unit, columns * unit
    return None


def _promises_kelvin(parameters: bytes) -> bool:
    if parameters[4:8] == b"iirp":
        return True
    if len(parameters) < 16:
        return False
    # The Mavic 2 Enterprise Advanced has no marker, and starts with its measurement settings.
    ambient_c, distance_m, emissivity, humidity = struct.unpack_from("<4f", parameters)
    return bool(-60 <= ambient_c <= 100 and 0 <= distance_m <= 1000 and 0.1 <= emissivity <= 1 and 0 <= humidity <= 100)
