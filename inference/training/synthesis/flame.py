"""Real flames, lifted from their photographs by colour and set down small."""

import cv2
import numpy as np
from numpy.random import Generator

from inference.boxes import Box, Floats, Pixels, size_of
from inference.training.synthesis.paint import blend, corner_for, extent, feather, fractal_noise, resized


def add_warm_patch(
    rng: Generator, canvas: Pixels, patch: Pixels, base_xy: tuple[float, float], length: float
) -> Box | None:
    """Sets down the warm, bright part of a patch and returns its box; None if it has no such part with an outline."""
    patch = resized(patch, *np.multiply(size_of(patch), 64 / max(size_of(patch))))
    alpha = _warmth(patch)
    if not 0.1 < alpha.mean() < 0.7:
        return None
    alpha *= np.clip(feather(size_of(alpha), 0.15) * (1.5 + fractal_noise(rng, size_of(alpha))), 0, 1)
    if rng.random() < 0.25:  # seen through branches
        alpha *= np.clip(1.5 + 2 * fractal_noise(rng, size_of(alpha), cells=6, octaves=3), 0, 1)
    if rng.random() < 0.5:  # daylight exposure leaves flames deep orange, not white
        patch = (patch * np.array([1, rng.uniform(0.55, 0.9), rng.uniform(0.3, 0.8)])).astype(np.uint8)

    size_wh = np.multiply(size_of(patch), length / 64)
    patch, alpha = resized(patch, *size_wh), resized(alpha, *size_wh)
    if (alpha > 0.6).sum() < max(12, 0.08 * alpha.size):
        return None
    left, top = corner_for(canvas, size_of(alpha), base_xy[0] - size_wh[0] / 2, base_xy[1] - size_wh[1])
    blend(canvas, patch, alpha, left, top)
    return extent(alpha > 0.3, left, top)


def _warmth(patch: Pixels) -> Floats:
    red, _, blue = patch.astype(np.float32).transpose(2, 0, 1)
    warm = np.clip((red - 160) / 50, 0, 1) * np.clip((red - blue - 45) / 50, 0, 1)
    white_core = (red > 235) * cv2.dilate(warm, np.ones((7, 7)))
    return np.asarray(np.maximum(warm, white_core), np.float32)
