"""A verdict and its heat map from a classifier or verifier package."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from inference.boxes import Box, Floats, Pixels, size_of
from inference.serving.session import Session

PEAK_DEPTH = 2.0  # logits below the peak at which its region ends


@dataclass(frozen=True)
class Classification:
    """Of one window of a frame. Boxes are in the frame's pixels."""

    logit: float
    cell_logits: Floats
    window: Box

    @property
    def heat_map(self) -> Pixels:
        """Each cell's belief in fire, 0..255. A fire lifts every cell, so they are shown against the peak."""
        lifted_by = max(float(self.cell_logits.max()) - PEAK_DEPTH, 0)
        return np.asarray(127.5 * (1 + np.tanh(self.cell_logits - lifted_by))).round().astype(np.uint8)

    def peak_box(self) -> Box:
        """The cells around the hottest one."""
        cells, (left, top, _, _), (cell_w, cell_h) = self.cell_logits, self.window, self._cell_wh
        regions = cv2.connectedComponents((cells >= cells.max() - PEAK_DEPTH).astype(np.uint8))[1]
        x, y, width, height = cv2.boundingRect((regions == regions.flat[cells.argmax()]).astype(np.uint8))
        return left + x * cell_w, top + y * cell_h, left + (x + width) * cell_w, top + (y + height) * cell_h

    def logit_of(self, box: Box) -> float:
        """The verdict on a box and the cells that touch it, so that a fire elsewhere in the window lends it nothing."""
        x0, y0, x1, y1 = (np.subtract(box, self.window[:2] * 2) / (self._cell_wh * 2)).tolist()
        rows = slice(max(math.floor(y0) - 1, 0), max(math.ceil(y1) + 1, 0))
        columns = slice(max(math.floor(x0) - 1, 0), max(math.ceil(x1) + 1, 0))
        inside, everywhere = (
            np.logaddexp.reduce(c, axis=None) for c in (self.cell_logits[rows, columns], self.cell_logits)
        )
        return self.logit + float(inside - everywhere)

    @property
    def _cell_wh(self) -> tuple[float, float]:
        (left, top, right, bottom), (columns, rows) = self.window, size_of(self.cell_logits)
        return (right - left) / columns, (bottom - top) / rows


def classify(session: Session, pixels: Pixels, window: Box | None = None) -> Classification:
    """`window` says which part of a frame the pixels show."""
    (logit, cell_logits), _ = session.run(pixels)
    if math.isnan(logit):  # which would compare as below every threshold, and read as clear
        raise ArithmeticError(f"{session.card.version} gave a score that is not a number.")
    return Classification(float(logit), cell_logits[0], window or (0, 0, *size_of(pixels)))
