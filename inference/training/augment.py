"""The papers' augmentations. They name them without sizes, so these are the usual ones."""

from collections.abc import Collection

import cv2
import numpy as np
from numpy.random import Generator

from inference.boxes import Boxes, size_of
from inference.training.corpus import Sample
from inference.training.framing import carried, mirrored
from inference.training.recipe import Augmentation


def augmented(rng: Generator, sample: Sample, changes: Collection[Augmentation]) -> Sample:
    if not changes:
        return sample

    def by(change: Augmentation, most: float) -> float:
        return rng.uniform(-most, most) if change in changes else 0

    size_wh = size_of(sample.pixels)
    centre = np.divide(size_wh, 2)
    warp = np.array(cv2.getRotationMatrix2D((0, 0), by("rotation", 20), 1 + by("zoom", 0.2)), np.float64)
    warp[:, 1] += by("shear", 0.2) * warp[:, 0]
    warp[:, 2] = centre - warp[:, :2] @ centre + np.multiply(size_wh, (by("shift", 0.1), by("shift", 0.1)))
    levels = cv2.warpAffine(sample.pixels, warp, size_wh, borderMode=cv2.BORDER_REPLICATE).astype(np.float32)
    levels *= 1 + by("brightness", 0.25)
    if "noise" in changes:
        levels += by("noise", 10) * rng.standard_normal(levels.shape, np.float32)

    corners = sample.boxes.xyxy[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2) @ warp[:, :2].T + warp[:, 2]
    xyxy = np.hstack([corners.min(axis=1), corners.max(axis=1)]).astype(np.float32)
    view = carried(sample, levels.clip(0, 255).astype(np.uint8), Boxes(xyxy, sample.boxes.classes, sample.boxes.scores))
    return mirrored(view) if by("flip", 1) > 0 else view
