"""Files as a camera would leave them. No two have the same bytes, so none is a duplicate by accident."""

import uuid
from io import BytesIO

import numpy as np
from PIL import Image

SUBTITLES = "".join(
    f"{second + 1}\n00:00:{second:02},000 --> 00:00:{second + 1:02},000\n"
    "[latitude: 39.500000] [longitude: -8.400000] [rel_alt: 100.000 abs_alt: 300.000]\n\n"
    for second in range(20)
)


def unique(jpeg, padded_to=0):
    """The same picture, with a comment in its header and perhaps a trailer."""
    return (jpeg[:2] + b"\xff\xfe\x00\x12" + uuid.uuid4().bytes + jpeg[2:]).ljust(padded_to, b"\0")


def unique_clip(mp4):
    return mp4 + b"\0\0\0\x18free" + uuid.uuid4().bytes


def meadow(padded_to=0, **options):
    grass = np.random.default_rng(0).normal((60, 110, 50), 12, (120, 160, 3)).astype(np.uint8)
    Image.fromarray(grass).save(encoded := BytesIO(), "JPEG", **options)
    return unique(encoded.getvalue(), padded_to)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
