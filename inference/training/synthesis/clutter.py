"""Small harmless things that are pale or orange, so that being a pasted speck teaches nothing."""

import cv2
import numpy as np
from numpy.random import Generator

from inference.boxes import Box, Floats, Pixels, size_of
from inference.training.synthesis.paint import blend, corner_for, daylight, extent, fractal_noise, log_uniform, resized

SIDE = 64
PAINTS = np.array([(235, 235, 235), (200, 205, 215), (190, 180, 160), (200, 90, 50), (225, 120, 30), (190, 45, 40)])
LAMPS = np.array([(255, 240, 200), (255, 190, 90), (255, 255, 255), (255, 90, 60)])


def add_clutter(rng: Generator, canvas: Pixels, centre_xy: tuple[float, float]) -> Box:
    """Draws roofs, a road, a pond or lamps, and returns their box."""
    draw = (_roofs, _roofs, _road, _pond, _lamps)[rng.integers(5)]
    alpha, colour = draw(rng)
    lit = colour if draw is _lamps else colour * daylight(canvas) / 255 * rng.uniform(0.7, 1.05)
    length = log_uniform(rng, 10, 70)
    alpha = resized(alpha, length, length * (1 if draw is _lamps else rng.uniform(0.4, 1)))
    left, top = corner_for(canvas, size_of(alpha), centre_xy[0] - length / 2, centre_xy[1] - length / 2)
    blend(canvas, lit, alpha * np.float32(rng.uniform(0.6, 1)), left, top)
    return extent(alpha >= 0.2 * alpha.max(), left, top)


def _roofs(rng: Generator) -> tuple[Floats, Floats]:
    alpha = np.zeros((SIDE, SIDE), np.float32)
    angle, count = rng.uniform(0, 180), int(rng.integers(1, 7))
    for _ in range(count):
        size_wh = tuple(rng.uniform(8, 30, 2) / count**0.5)
        corners = cv2.boxPoints((tuple(rng.uniform(14, 50, 2)), size_wh, angle))
        cv2.fillConvexPoly(alpha, corners.astype(np.int32), rng.uniform(0.7, 1))
    return alpha, rng.choice(PAINTS)


def _road(rng: Generator) -> tuple[Floats, Floats]:
    alpha = np.zeros((SIDE, SIDE), np.float32)
    bends = SIDE / 2 + 10 * fractal_noise(rng, (SIDE, 1), cells=3, octaves=2)[0]
    points = np.stack([np.arange(SIDE), bends.clip(2, SIDE - 3)], axis=1)[:, :: rng.choice([1, -1])]
    cv2.polylines(alpha, [points.astype(np.int32)], False, 1.0, int(rng.integers(1, 5)))
    return alpha, rng.choice(PAINTS[:3])


def _pond(rng: Generator) -> tuple[Floats, Floats]:
    """Or a snow patch, a quarry, a bare slope: flat, with a sharp shore."""
    shore = _distance_from((SIDE / 2, SIDE / 2)) + 4 * fractal_noise(rng, (SIDE, SIDE))
    return (shore < 20).astype(np.float32), rng.choice(PAINTS[:4])


def _lamps(rng: Generator) -> tuple[Floats, Floats]:
    radius, gap = rng.uniform(2, 6), rng.choice([0, rng.uniform(7, 13)])
    distance = np.minimum(_distance_from((SIDE / 2 - gap, SIDE / 2)), _distance_from((SIDE / 2 + gap, SIDE / 2)))
    glow = np.exp(-np.maximum(distance - radius, 0) / rng.uniform(1, 4))
    return glow.astype(np.float32), rng.choice(LAMPS)


def _distance_from(point_xy: tuple[float, float]) -> Floats:
    rows, columns = np.mgrid[:SIDE, :SIDE].astype(np.float32)
    distance: Floats = np.hypot(columns - point_xy[0], rows - point_xy[1])
    return distance
