"""The sensor frame in a FLIR R-JPEG: an FFF container, cut into APP1 segments.

Temperatures are apparent ones, from the camera's Planck curve with no correction for emissivity or air.
"""

import struct
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inference.media.decoding import load, pixels_of
from inference.media.errors import UnreadableMedia
from inference.media.header import open_header
from inference.media.thermal.radiometry import ZERO_CELSIUS, RawFrame

SIGNATURE = b"FLIR\0"
RAW_DATA, CAMERA_INFO = 0x01, 0x20
MAX_SENSOR_PX = 4_000_000


def read_flir(segments: Sequence[tuple[str, bytes]]) -> RawFrame | None:
    """None for a damaged block too: the rendered picture can still be analysed."""
    container = b"".join(data[8:] for name, data in segments if name == "APP1" and data.startswith(SIGNATURE))
    try:
        records = _records(container)
        counts = _counts(records[RAW_DATA])
    except (KeyError, ValueError, struct.error, UnreadableMedia):
        return None
    return RawFrame("flir", counts, _celsius(counts, records.get(CAMERA_INFO, b"")))


def _records(container: bytes) -> dict[int, bytes]:
    (version,) = struct.unpack_from(">I", container, 20)
    order = ">" if 100 <= version < 200 else "<"  # DJI's XT family writes it little-endian
    start, count = struct.unpack_from(f"{order}II", container, 24)
    entries = struct.iter_unpack(f"{order}H10xII12x", container[start : start + 32 * count])
    places = {kind: slice(at, at + size) for kind, at, size in entries if kind in (RAW_DATA, CAMERA_INFO)}
    return {kind: container[place] for kind, place in places.items()}


def _byte_order(record: bytes) -> str:
    return "<" if record.startswith(b"\x02\x00") else ">"


def _counts(record: bytes) -> NDArray[Any]:
    order, body = _byte_order(record), record[32:]
    width, height = struct.unpack_from(f"{order}HH", record, 2)
    if min(width, height) < 2:
        raise ValueError("empty sensor frame")
    if body.startswith(b"\x89PNG"):
        return _png_counts(body).reshape(height, width)
    return np.frombuffer(body, f"{order}u2", width * height).reshape(height, width)


def _png_counts(png: bytes) -> NDArray[np.uint16]:
    """Most cameras break the PNG standard and store the low byte first. The right order is the smooth one."""
    open_header(BytesIO(png), MAX_SENSOR_PX)
    counts = pixels_of(load(png)).astype(np.uint16)
    return min(counts, counts.byteswap(), key=lambda frame: int(np.abs(np.diff(frame.astype(np.int32))).sum()))


def _celsius(counts: NDArray[Any], camera: bytes) -> NDArray[np.float32] | None:
    order = _byte_order(camera)
    try:
        r1, b, f = struct.unpack_from(f"{order}3f", camera, 0x58)
        offset, r2 = struct.unpack_from(f"{order}if", camera, 0x308)
    except struct.error:
        return None
    signal = np.maximum(counts.astype(np.float32) + offset, 1)  # a dead pixel can lie below the curve's zero
    with np.errstate(all="ignore"):  # damaged constants give no believable temperatures, and the counts are used
        return np.asarray(b / np.log(r1 / (r2 * signal) + f) - ZERO_CELSIUS)
