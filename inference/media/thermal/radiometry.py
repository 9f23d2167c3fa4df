"""A sensor's readings become a Thermal: temperatures where the scale is known and believable, else counts."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.media.decoding import Pixels
from inference.media.thermal.picture import Thermal

Readings = NDArray[np.float32]

ZERO_CELSIUS = 273.15
WHITE_C = 150  # a fixed white point, so that a merely sunny scene does not look ablaze to the model
PLATEAU_PX = 4  # sensor noise keeps this many pixels from sharing the top value by chance
LOWEST_CEILING_C = 100
FULL_SCALE_COUNTS = (2**14 - 1, 2**16 - 1)


@dataclass(frozen=True, eq=False)
class RawFrame:
    """A sensor frame as a file stores it. `celsius` is None where the scale is not known."""

    source: str
    counts: NDArray[Any]
    celsius: NDArray[Any] | None = None
    approximate: bool = True


def from_raw(raw: RawFrame) -> Thermal:
    if raw.celsius is not None and _believable(raw.celsius):
        return _from_celsius(raw.celsius.astype(np.float32, copy=False), raw)
    return _from_counts(raw.counts.astype(np.float32, copy=False), raw)


def render(readings: Readings) -> Pixels:
    """White-hot RGB for people to look at."""
    black, white = percentiles(readings, 0.5, 99.9)
    return np.asarray(cv2.cvtColor(_stretch(readings, black, white), cv2.COLOR_GRAY2RGB))


def percentiles(readings: NDArray[Any], *ranks: float) -> list[float]:
    step = max(min(readings.shape) // 100, 1)
    ordered = np.sort(readings[::step, ::step], axis=None)
    return [float(ordered[round((ordered.size - 1) * rank / 100)]) for rank in ranks]


def _believable(celsius: NDArray[Any]) -> bool:
    """A wrong scale moves the whole frame. Even over a fire, or under a clear sky, some of it is like the Earth."""
    cool, warm = percentiles(celsius, 1, 99)
    return bool(np.isfinite(celsius).all()) and cool < 600 and warm > -70


def _from_celsius(celsius: Readings, raw: RawFrame) -> Thermal:
    (black,) = percentiles(celsius, 1)
    top = float(celsius.max())
    return Thermal(
        _stretch(celsius, min(black, WHITE_C / 2), WHITE_C),
        celsius=celsius,
        source=raw.source,
        approximate=raw.approximate,
        ceiling=top if top >= LOWEST_CEILING_C and _has_plateau(celsius, top) else None,
    )


def _from_counts(counts: Readings, raw: RawFrame) -> Thermal:
    black, ground, white = percentiles(counts, 1, 50, 99.9)
    top = float(counts.max())
    high = top in FULL_SCALE_COUNTS or top > 1.5 * ground
    return Thermal(
        _stretch(counts, black, max(white, 1.5 * ground)),
        counts=counts,
        source=raw.source,
        ceiling=top if high and _has_plateau(counts, top) else None,
    )


def _has_plateau(readings: Readings, top: float) -> bool:
    return int(np.count_nonzero(readings == top)) >= PLATEAU_PX


def _stretch(readings: Readings, black: float, white: float) -> Pixels:
    gain = 255 / (white - black) if white > black else 0
    return np.asarray(cv2.convertScaleAbs(np.clip(readings, black, white), alpha=gain, beta=-black * gain))
