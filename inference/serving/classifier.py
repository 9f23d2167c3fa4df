"""A verdict and its heat map from a classifier or verifier package."""

from dataclasses import dataclass

import cv2
import numpy as np

from inference.boxes import Box, Floats, Pixels, size_of
from inference.serving.session import Session

PEAK_DEPTH = 2.0  # logits below the peak at which its region ends


@dataclass(frozen=True)
class Classification:
    logit: float
    cell_logits: Floats

    @property
    def score(self) -> float:
        return float(sigmoid(np.array(self.logit, np.float32)))

    @property
    def heat_map(self) -> Pixels:
        """Each cell's own belief in fire, 0..255."""
        return (255 * sigmoid(self.cell_logits)).round().astype(np.uint8)

    def peak_box(self, size_wh: tuple[int, int]) -> Box:
        """The cells around the hottest one, in a picture of `size_wh`."""
        cells = self.cell_logits
        regions = cv2.connectedComponents((cells >= cells.max() - PEAK_DEPTH).astype(np.uint8))[1]
        x, y, width, height = cv2.boundingRect((regions == regions.flat[cells.argmax()]).astype(np.uint8))
        cell_w, cell_h = np.divide(size_wh, size_of(cells)).tolist()
        return x * cell_w, y * cell_h, (x + width) * cell_w, (y + height) * cell_h


def classify(session: Session, pixels: Pixels) -> Classification:
    (logit, cell_logits), _ = session.run(pixels)
    return Classification(float(logit), cell_logits[0])


def sigmoid(logits: Floats) -> Floats:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)
