from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from inference.media.decoding import Pixels


@dataclass(frozen=True, eq=False)
class Thermal:
    """The heat in a frame. Arrays are upright and cover the whole frame, but keep the sensor's size."""

    intensity: Pixels = field(repr=False)  # white-hot
    celsius: NDArray[np.float32] | None = field(default=None, repr=False)
    counts: NDArray[np.float32] | None = field(default=None, repr=False)  # rise with heat, on an unknown scale
    source: str = "palette"
    approximate: bool = False
    ceiling: float | None = None  # the reading at which the sensor clipped, if it did
    palette: str | None = None
    polarity_known: bool = True  # if not, `intensity` may be black-hot
    certain: bool = True  # if not, this may be a visible-light picture
    likely: bool = True  # the best guess, when not certain

    @property
    def readings(self) -> NDArray[np.float32] | None:
        return self.counts if self.celsius is None else self.celsius

    @property
    def is_false_colour(self) -> bool:
        return self.palette not in (None, "white-hot", "black-hot")

    @property
    def relative_only(self) -> bool:
        return self.counts is not None

    @property
    def saturated(self) -> bool:
        return self.ceiling is not None

    def summary(self) -> dict[str, str | float | bool | None]:
        low = median = high = None
        if self.celsius is not None:
            low, median, high = (round(float(value), 2) for value in np.percentile(self.celsius, [0, 50, 100]))
        return {
            "source": self.source,
            "width": self.intensity.shape[1],
            "height": self.intensity.shape[0],
            "min_c": low,
            "median_c": median,
            "max_c": high,
            "approximate": self.approximate,
            "relative_only": self.relative_only,
            "saturated": self.saturated,
            "palette": self.palette,
            "polarity_known": self.polarity_known,
            "certain": self.certain,
        }
