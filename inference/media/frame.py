"""One picture, ready to analyse. All coordinates are pixels of the upright, full-size picture."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from inference.media.decoding import Pixels
from inference.media.metadata import Metadata
from inference.media.thermal import Thermal

WORKING_SIDE = 640


class Modality(StrEnum):
    RGB = "rgb"
    THERMAL = "thermal"


@dataclass(eq=False)
class Frame:
    """`pixels` is the working picture: upright RGB, and for a large JPEG smaller than `size_wh`."""

    metadata: Metadata
    size_wh: tuple[int, int]
    pixels: Pixels = field(repr=False)
    thermal: Thermal | None = None
    decode_finer: Callable[[int], Pixels] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        self._finest = self.pixels

    @property
    def maybe_thermal(self) -> bool:
        """The picture could be either kind, as grey fog could: `modality` is a guess, and both models should look."""
        return self.thermal is not None and not self.thermal.certain

    @property
    def modality(self) -> Modality:
        return Modality.THERMAL if self.thermal and self.thermal.likely else Modality.RGB

    def full(self) -> Pixels:
        return self._at_least(max(self.size_wh))

    def crop(self, box_xyxy: Sequence[float], min_side: int) -> Pixels:
        """The box, clipped to the picture, with `min_side` pixels on its long side if the file holds that many."""
        left, top, right, bottom = box_xyxy
        width, height = self.size_wh
        box_side = max(min(right, width) - max(left, 0), min(bottom, height) - max(top, 0), 1)
        picture = self._at_least(math.ceil(max(self.size_wh) * min(min_side / box_side, 1)))
        return picture[_span(top, bottom, height, picture.shape[0]), _span(left, right, width, picture.shape[1])]

    def _at_least(self, long_side: int) -> Pixels:
        if self.decode_finer is None or max(self.pixels.shape[:2]) >= long_side:
            return self.pixels
        if max(self._finest.shape[:2]) < long_side:
            self._finest = self.decode_finer(long_side)
        return self._finest


def _span(start: float, stop: float, full_length: int, length: int) -> slice:
    """The rows or columns of a scaled picture that cover start..stop; never none."""
    scale = length / full_length
    first = min(max(math.floor(start * scale), 0), length - 1)
    return slice(first, max(math.ceil(stop * scale), first + 1))
