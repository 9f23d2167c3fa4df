"""Fire as a thermal camera shows it, and the marks that such cameras and datasets leave. Pictures are white-hot."""

import cv2
import numpy as np
from numpy.random import Generator

from inference.boxes import Box, Floats, Pixels, size_of
from inference.training.synthesis.paint import (
    blend,
    corner_for,
    extent,
    feather,
    fractal_noise,
    log_uniform,
    resized,
)

WHITE = np.array([255, 255, 255])
CAPTIONS = ("FLIR", "DJI", "23.5 C", "12:41:07", "N 47.12", "1X", "+", "REC")


def dimmed(rng: Generator, pixels: Pixels, brightest: float) -> Pixels:
    """What automatic gain does to the ground when something much hotter is in view."""
    floor = rng.uniform(0, 0.5) * brightest
    curve = floor + (brightest - floor) * np.linspace(0, 1, 256) ** log_uniform(rng, 0.8, 2.5)
    return curve.astype(np.uint8)[pixels]


def add_heat(rng: Generator, canvas: Pixels, heat: Floats) -> Box | None:
    """Sets down a pattern of heat in 0..1 at random, with the glow that a lens spreads around it."""
    heat = np.pad(heat, 4)[: canvas.shape[0], : canvas.shape[1]]
    if (heat > 0.5).sum() < 8:
        return None
    left, top = corner_for(canvas, size_of(heat), *rng.uniform(0, np.subtract(size_of(canvas), size_of(heat)) + 1))
    glow = cv2.GaussianBlur(heat, (0, 0), rng.uniform(1, 2.5)) * rng.uniform(0.2, 0.9)
    blend(canvas, WHITE, np.maximum(heat, glow).clip(0, 1), left, top)
    return extent(cv2.dilate(heat, np.ones((3, 3))) > 0.2, left, top)


def lifted(rng: Generator, patch: Pixels) -> Floats:
    """The heat of a real fire without its background, at a new size."""
    grey = patch[..., 0].astype(np.float32)
    ground = np.percentile(grey, 25)
    heat = ((grey - ground) / max(grey.max() - ground, 1)).clip(0, 1) * feather(size_of(grey), 0.08)
    length = log_uniform(rng, 9, 90)
    return resized(np.rot90(heat, int(rng.integers(4))).astype(np.float32), length, length * log_uniform(rng, 0.4, 1.2))


def fire_line(rng: Generator) -> Floats:
    """A ragged, broken front with embers cooling behind it: how a spreading fire looks from above."""
    side = 96
    rows = np.arange(side, dtype=np.float32)[:, None]
    front = side / 2 + rng.uniform(2, 14) * fractal_noise(rng, (side, 1), cells=3, octaves=5)[0]
    width = log_uniform(rng, 0.7, 3) * np.exp(0.5 * fractal_noise(rng, (side, 1), cells=10, octaves=2)[0])
    patchy = np.clip(rng.uniform(0.4, 1.1) + 0.6 * fractal_noise(rng, (side, side), cells=10, octaves=3), 0, 1.4)
    flames = np.exp(-(((rows - front) / width) ** 2)) * patchy
    specks = np.clip(fractal_noise(rng, (side, side), cells=24, octaves=2) - rng.uniform(0.3, 2), 0, 1)
    embers = (rows > front) * np.exp(-np.abs(rows - front) / log_uniform(rng, 2, 16)) * specks
    heat = (np.maximum(flames, embers) * feather((side, side), 0.06)).clip(0, 1).astype(np.float32)
    turn = cv2.getRotationMatrix2D((side / 2, side / 2), rng.uniform(0, 360), 1)
    length = log_uniform(rng, 45, 150)
    return resized(cv2.warpAffine(heat, turn, (side, side)), length, length * rng.uniform(0.5, 1))


def add_marks(rng: Generator, canvas: Pixels) -> None:
    """Captions and tilted borders. The public data has them only beside fire, so here they go on everything."""
    width, height = size_of(canvas)
    if rng.random() < 0.3:
        corner = int(rng.uniform(0, 0.8) * width), int(rng.choice([0.08, 0.95, rng.random()]) * height)
        level = int(rng.integers(120, 256))
        cv2.putText(canvas, rng.choice(CAPTIONS), corner, 0, rng.uniform(0.25, 0.5), (level,) * 3, 1, cv2.LINE_AA)
    if rng.random() < 0.15:
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-10, 10), 1.05)
        canvas[cv2.warpAffine(np.ones_like(canvas), turn, (width, height), flags=cv2.INTER_NEAREST) == 0] = 0
