"""Sky and sun where they do not belong: mirrored in water, or scattered in the lens. Both pass for smoke."""

import cv2
import numpy as np
from numpy.random import Generator

from inference.boxes import Box, Pixels, size_of
from inference.training.synthesis.paint import blend, daylight, extent, fractal_noise, log_uniform, resized


def add_lake(rng: Generator, canvas: Pixels, horizon_y: float) -> Box:
    """A level sheet with a sharp shore, somewhere under the skyline."""
    width, height = size_of(canvas)
    rows, columns = np.mgrid[:height, :width].astype(np.float32)
    x, y = rng.uniform(0.1, 0.9) * width, horizon_y + rng.uniform(0.1, 0.6) * (height - horizon_y)
    reach_x = log_uniform(rng, 0.08, 0.6) * width
    reach_y = min(max(reach_x * log_uniform(rng, 0.08, 0.4), 3), y - horizon_y)
    shore = np.hypot((columns - x) / reach_x, (rows - y) / reach_y) + 0.15 * fractal_noise(rng, (width, height), 6)
    alpha = np.clip((max(1, shore.min() + 0.3) - shore) * reach_y, 0, 1).astype(np.float32)
    mirrored = resized(canvas[: int(y - reach_y)][::-1], width, 2 * reach_y * rng.uniform(1, 2))
    water = mirrored[np.clip(rows[:, 0] - y + reach_y, 0, len(mirrored) - 1).astype(int)].astype(np.float32)
    sheen = rng.uniform(0.1, 0.7)
    water = cv2.blur(water, (5, 3)) * (1 - sheen) + daylight(canvas) * sheen
    ripples = resized(rng.standard_normal((height, 24), np.float32), width, height)[..., None] * rng.uniform(0, 0.04)
    blend(canvas, water * (rng.uniform(0.6, 1.05) + ripples) * np.array([rng.uniform(0.8, 1), 1, 1.03]), alpha)
    return extent(alpha > 0, 0, 0)


def add_glare(rng: Generator, canvas: Pixels, horizon_y: float) -> Box:
    """A veil with rays, from a sun near the skyline."""
    width, height = size_of(canvas)
    rows, columns = np.mgrid[:height, :width].astype(np.float32)
    x, y, reach = rng.uniform(0, width), horizon_y * rng.uniform(0.3, 1), log_uniform(rng, 0.1, 0.45) * width
    bearings = ((np.arctan2(rows - y, columns - x) / np.pi + 1) * 179).astype(int)
    rays = 1 + rng.uniform(0, 0.25) * fractal_noise(rng, (360, 1), cells=16, octaves=2)[0, bearings]
    alpha = np.clip(1.3 * np.exp(-np.hypot(columns - x, rows - y) / reach) * rays, 0, 1).astype(np.float32)
    blend(canvas, 255 - rng.uniform(0, 1) * np.array([0, 25, 70]), alpha)
    return extent(alpha > 0.5, 0, 0)
