"""Plumes, drawn as puffs that leave one point, widen, lean with the wind and thin out."""

import cv2
import numpy as np
from numpy.random import Generator

from inference.boxes import Box, Floats, Pixels, size_of
from inference.training.synthesis.paint import (
    blend,
    corner_for,
    daylight,
    extent,
    feather,
    fractal_noise,
    log_uniform,
    resized,
)

SIDE = 112
PUFFS = 140
LEAST_CONTRAST = (
    18  # grey levels, and more on a busy background; a fainter plume would be a label with nothing under it
)
TINTS = np.array([(1, 1, 1), (0.9, 0.96, 1.04), (0.85, 0.93, 1.05), (1.03, 0.98, 0.9), (1, 0.97, 0.97)])


def add_plume(rng: Generator, canvas: Pixels, source_xy: tuple[float, float], length: float) -> Box | None:
    """Draws a plume rising from a point and returns its box, or draws nothing where it would not be visible."""
    density, root_x = _density(rng)
    alpha = (1 - np.exp(-density * log_uniform(rng, 0.8, 6))) * rng.uniform(0.55, 1)
    brightness = rng.uniform(0.78, 1.15) if rng.random() < 0.88 else rng.uniform(0.15, 0.55)
    colour = _shading(rng, density)[..., None] * daylight(canvas) * rng.choice(TINTS) * brightness

    stretch = log_uniform(rng, 0.8, 1.6)
    width, height = np.minimum((length * stretch, length / stretch), size_of(canvas))
    alpha, colour = resized(alpha, width, height), resized(colour.astype(np.float32), width, height)
    left, top = corner_for(canvas, size_of(alpha), source_xy[0] - root_x * width, source_xy[1] - 0.9 * height)
    behind = canvas[top : top + alpha.shape[0], left : left + alpha.shape[1]]
    contrast = np.abs(colour - behind).mean(axis=2) * alpha
    texture = float(cv2.Laplacian(behind[..., 1], cv2.CV_32F).std())
    if (contrast > LEAST_CONTRAST + texture / 4).sum() < max(40, 0.04 * alpha.size):
        return None
    blend(canvas, colour, alpha, left, top)
    return extent((alpha > 0.2 * alpha.max()) & (contrast > LEAST_CONTRAST / 3), left, top)


def _density(rng: Generator) -> tuple[Floats, float]:
    """Smoke density on a square, and how far across it the source lies."""
    age = rng.random(PUFFS) ** rng.uniform(0.8, 1.4)
    lean = rng.uniform(-0.68, 0.68)
    root_x = 0.5 - lean / 2
    rise = rng.uniform(0.7 - 0.75 * abs(lean), 0.7)
    spread = rng.uniform(0.008, 0.03) + rng.uniform(0.04, 0.13) * age ** rng.uniform(0.6, 1.1)
    x = root_x + lean * age ** rng.uniform(1, 2.2) + spread * rng.normal(0, 0.7, PUFFS)
    y = 0.9 - rise * age ** rng.uniform(0.6, 1) + spread * rng.normal(0, 0.45, PUFFS)
    if rng.random() < 0.3:  # a fire line: several sources side by side
        x += rng.choice(rng.normal(0, 0.1, 3), PUFFS) * (1 - age)
    radius = spread * rng.uniform(0.3, 0.8, PUFFS)
    axis = np.linspace(0, 1, SIDE)
    across, down = (np.exp(-0.5 * ((axis - centre[:, None]) / radius[:, None]) ** 2) for centre in (x, y))
    density = ((down * (1 - 0.92 * age[:, None]) ** rng.uniform(0.3, 1.6)).T @ across).astype(np.float32)

    grid = np.mgrid[:SIDE, :SIDE].astype(np.float32)
    rows, columns = (g + rng.uniform(1, 3) * fractal_noise(rng, (SIDE, SIDE), cells=6) for g in grid)
    density = np.asarray(cv2.remap(density, columns, rows, cv2.INTER_LINEAR), np.float32)
    density *= np.exp(rng.uniform(0.1, 0.45) * fractal_noise(rng, (SIDE, SIDE), cells=6)) * feather((SIDE, SIDE), 0.1)
    return density / np.percentile(density, 98), root_x


def _shading(rng: Generator, density: Floats) -> Floats:
    """Billows lit from above."""
    relief = np.sqrt(density) + 0.15 * np.abs(fractal_noise(rng, (SIDE, SIDE), cells=8, octaves=3))
    lit = relief - np.roll(relief, (3, rng.integers(-3, 4)), axis=(0, 1))
    shading: Floats = np.clip(0.93 + rng.uniform(0, 0.6) * lit, 0.6, 1.1)
    return shading
