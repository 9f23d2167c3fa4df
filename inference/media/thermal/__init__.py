"""Temperatures from radiometric files, and intensity from palette pictures."""

from inference.media.thermal.deep import as_photo, fill_gaps, from_deep
from inference.media.thermal.embedded import from_jpeg
from inference.media.thermal.hints import Hints, read_hints
from inference.media.thermal.picture import Thermal
from inference.media.thermal.radiometry import render
from inference.media.thermal.rendered import from_picture

__all__ = [
    "Hints",
    "Thermal",
    "as_photo",
    "fill_gaps",
    "from_deep",
    "from_jpeg",
    "from_picture",
    "read_hints",
    "render",
]
