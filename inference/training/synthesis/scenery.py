"""Fire-free backgrounds: where their ground is, long views built from them, and weather over them."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from inference.boxes import Pixels, size_of
from inference.training.synthesis.paint import blend, daylight, fractal_noise, resized

GRID = 32


def ground_cells(canvas: Pixels) -> NDArray[np.bool_]:
    """A GRID x GRID guess at which cells are ground: in each column, all below the first dark or textured cell."""
    colours = resized(canvas, GRID, GRID).astype(np.float32)
    edges = np.abs(cv2.Laplacian(cv2.cvtColor(canvas, cv2.COLOR_RGB2GRAY), cv2.CV_32F))
    brightness = colours.max(axis=2)
    solid = (resized(edges, GRID, GRID) > 9) & (brightness < 170) | (brightness < 70)
    return np.asarray(np.logical_or.accumulate(solid, axis=0) & (brightness < 190))


def ground_point(rng: Generator, canvas: Pixels) -> tuple[float, float] | None:
    """Somewhere a fire could be, often just under the skyline, where distant ones are."""
    ground = ground_cells(canvas)
    if ground.mean() < 0.2:
        return None
    near_skyline = ground & ~np.roll(ground, 5, axis=0) & (np.arange(GRID)[:, None] >= 5)
    row, column = rng.choice(np.argwhere(near_skyline if near_skyline.any() and rng.random() < 0.5 else ground))
    width, height = size_of(canvas)
    return (column + rng.random()) * width / GRID, (row + rng.random()) * height / GRID


def vista(rng: Generator, sky: Pixels, lands: list[Pixels]) -> Pixels:
    """Ridge behind ridge, paler with distance, as seen from a drone or a hilltop. `lands` run from far to near."""
    width, height = size_of(sky)
    canvas = sky.copy()
    air = daylight(sky) * np.array([0.9, 0.95, 1.02]) * rng.uniform(0.75, 1)
    rows = np.arange(height, dtype=np.float32)[:, None]
    crest, thickness = height * rng.uniform(0.15, 0.55), rng.uniform(0.4, 0.85)
    blend(canvas, air, np.broadcast_to(np.exp(-np.abs(rows - crest) / (0.15 * height)) * 0.8, (height, width)))
    for land in lands:
        ridge = crest + fractal_noise(rng, (width, 1), cells=3, octaves=5)[0] * height * rng.uniform(0.004, 0.04)
        flattened = resized(land, width / 2, height / rng.uniform(2, 5))
        tiled = np.pad(flattened, ((0, height), (0, width), (0, 0)), "symmetric")[:height, :width]
        depth = thickness * np.exp(-np.maximum(rows - crest, 0) / (0.5 * height))[..., None]
        blend(canvas, tiled * rng.uniform(0.5, 0.9) * (1 - depth) + air * depth, np.clip(rows - ridge, 0, 1))
        crest += (height - crest) * rng.uniform(0.08, 0.35)
        thickness *= rng.uniform(0.3, 0.7)
    return canvas


def add_fog(rng: Generator, canvas: Pixels, thickness: float) -> None:
    """Haze that deepens with distance and lies in level banks. Unlike smoke, it has no source."""
    width, height = size_of(canvas)
    depth = np.linspace(1, rng.uniform(0.15, 1), height, dtype=np.float32)[:, None]
    banks = resized(rng.standard_normal((7, 2), dtype=np.float32), width, height) * rng.uniform(0, 0.25)
    air = daylight(canvas) * rng.uniform(0.6, 1.05) * np.array([rng.uniform(0.9, 1), 1, rng.uniform(1, 1.08)])
    blend(canvas, air, 1 - np.exp(-thickness * depth * np.maximum(1 + banks, 0.2)))
