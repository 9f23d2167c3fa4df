"""One-channel pictures deeper than 8 bits: Celsius, kelvin, raw counts, or just a finely graded grey photo."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.media.decoding import Pixels
from inference.media.errors import UnreadableMedia
from inference.media.thermal.hints import Hints
from inference.media.thermal.picture import Thermal
from inference.media.thermal.radiometry import ZERO_CELSIUS, RawFrame, Readings, from_raw, percentiles

EARTHLY_KELVIN = (200, 360)
NO_DATA_BELOW, NO_DATA_ABOVE = -ZERO_CELSIUS, 1e9  # mosaics mark their gaps with NaN, -9999 or the largest float
PHOTO_SPREAD = 2**13  # a sensor's ground spans a sliver of 16 bits; a picture made for viewing spreads over them
OVERSHOOT = 0.5  # resizing or sharpening takes a picture of 0 to 1 a little past both ends


def fill_gaps(stored: NDArray[Any]) -> Readings:
    with np.errstate(invalid="ignore"):  # signalling NaNs
        values = stored.astype(np.float32)
        valid = (values >= NO_DATA_BELOW) & (values <= NO_DATA_ABOVE)
    if not valid.any():
        raise UnreadableMedia("The picture holds no valid values.")
    if not valid.all():
        values[~valid] = np.median(values[valid])
    return values


def from_deep(values: Readings, is_float: bool, hints: Hints) -> Thermal | None:
    """None for a picture that was made for viewing."""
    cool, ground = percentiles(values, 10, 60)
    if is_float and values.min() >= -OVERSHOOT and values.max() <= 1 + OVERSHOOT:
        return None
    if is_float and _earthly(cool) and _earthly(ground):
        return from_raw(RawFrame("kelvin", values, values - ZERO_CELSIUS))
    if is_float and cool < 1000:
        return from_raw(RawFrame("celsius", values, values, approximate=False))
    if hints.kelvin_per_count and _earthly(cool * hints.kelvin_per_count):
        return from_raw(RawFrame("tlinear", values, values * hints.kelvin_per_count - ZERO_CELSIUS, approximate=False))
    if ground - cool > PHOTO_SPREAD:
        return None
    # Counts may fall in the range of centikelvin by chance, so an unlabelled file gets no temperatures.
    return replace(from_raw(RawFrame("counts", values)), certain=hints.declared)


def as_photo(values: Readings) -> Pixels:
    top = float(values.max())
    white = next((limit for limit in (1, 2**8 - 1, 2**12 - 1, 2**16 - 1) if top <= limit + OVERSHOOT), top)
    return np.asarray(cv2.cvtColor(cv2.convertScaleAbs(values.clip(min=0), alpha=255 / white), cv2.COLOR_GRAY2RGB))


def _earthly(kelvin: float) -> bool:
    return EARTHLY_KELVIN[0] < kelvin < EARTHLY_KELVIN[1]
