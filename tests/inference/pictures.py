"""Small made-up pictures and thermal files."""

import struct
from io import BytesIO

import cv2
import numpy as np
from hypothesis import strategies as st
from PIL import Image

PLANCK = {"r1": 17000.0, "b": 1430.0, "f": 1.0, "offset": -300, "r2": 0.045}


def texture(width, height, seed=0):
    """Smooth hills with fine grain, from 0 to 1."""
    random = np.random.default_rng(seed)
    hills = cv2.resize(random.random((6, 8), np.float32), (width, height), interpolation=cv2.INTER_CUBIC)
    return np.clip(0.9 * hills + 0.1 * random.random((height, width), np.float32), 0, 1)


def landscape(width=320, height=240):
    """Sharp-edged fields in greens and browns."""
    fields = np.random.default_rng(1).integers((40, 70, 20), (170, 190, 90), (12, 16, 3), np.uint8)
    return cv2.resize(fields, (width, height), interpolation=cv2.INTER_NEAREST)


def ground(level=20.0, variation=4.0):
    return level + variation * (texture(320, 256) - 0.5)


def with_heat(readings, rise, xy=(200, 100), radius=3.0):
    ys, xs = np.indices(readings.shape)
    return (readings + rise * np.exp(-((xs - xy[0]) ** 2 + (ys - xy[1]) ** 2) / (2 * radius**2))).astype(np.float32)


def encode(picture, kind="JPEG", tags=None, **options):
    image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    if tags:
        options["exif"] = Image.Exif()
        options["exif"].update(tags)
    file = BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def with_segments(jpeg, marker, payload, prefix=b""):
    pieces = [prefix + payload[start : start + 60_000] for start in range(0, len(payload), 60_000)]
    return jpeg[:2] + b"".join(struct.pack(">BBH", 0xFF, marker, len(piece) + 2) + piece for piece in pieces) + jpeg[2:]


def dji_rjpeg(celsius, parameters=b"\xff\xd2\xd1\xffiirp" + bytes(248), size_wh=(320, 256), tags=None):
    counts = ((celsius + 273.15) * 64).astype("<u2").tobytes()
    return with_segments(with_segments(encode(landscape(*size_wh), tags=tags), 0xE4, parameters), 0xE3, counts)


def flir_container(celsius, order=">", pack=lambda counts: counts.astype("<u2").tobytes(), planck=PLANCK):
    r1, b, f, offset, r2 = PLANCK.values()
    counts = (r1 / r2 / (np.exp(b / (celsius + 273.15)) - f) - offset).round().astype(np.uint16)
    raw = struct.pack("<3H26x", 2, *counts.shape[::-1]) + pack(counts)
    camera = struct.pack("<H86x3f676xif", 2, *planck.values())
    entries = struct.pack(f"{order}H10xII12xH10xII12x", 0x20, 128, len(camera), 1, 128 + len(camera), len(raw))
    return b"FFF\0" + struct.pack(f"{order}16x3I32x", 100, 64, 2) + entries + camera + raw


def flir_rjpeg(container):
    return with_segments(encode(landscape(320, 256)), 0xE1, container, prefix=b"FLIR\0\1\0\0")


@st.composite
def damaged(draw, data, within=None):
    """`data` with a few bytes overwritten, and perhaps cut short."""
    result = bytearray(data)
    for at, value in draw(st.lists(st.tuples(st.integers(0, (within or len(data)) - 1), st.integers(0, 255)))):
        result[at] = value
    return bytes(result[: draw(st.none() | st.integers(0, len(data)))])
