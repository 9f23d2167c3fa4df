"""Noise, resizing and blending, shared by everything that draws."""

from typing import Any, cast

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from inference.boxes import Box, Floats, Pixels, size_of


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def resized(picture: NDArray[Any], width: float, height: float) -> NDArray[Any]:
    size_wh = max(round(width), 2), max(round(height), 2)
    shrinks = size_wh[0] < 0.7 * picture.shape[1]
    return cv2.resize(picture, size_wh, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def cut(picture: Pixels, box: Box) -> Pixels:
    x0, y0, x1, y1 = map(round, box)
    x0, y0 = min(x0, picture.shape[1] - 2), min(y0, picture.shape[0] - 2)
    return picture[y0 : max(y1, y0 + 2), x0 : max(x1, x0 + 2)]


def fractal_noise(rng: Generator, size_wh: tuple[int, int], cells: int = 4, octaves: int = 4) -> Floats:
    """Cloud-like noise with mean 0 and a spread near 1."""
    noise = np.zeros(size_wh[::-1], np.float32)
    for octave in range(octaves):
        grid = rng.standard_normal((cells << octave, cells << octave), dtype=np.float32)
        noise += 0.6**octave * cv2.resize(grid, size_wh, interpolation=cv2.INTER_CUBIC)
    return noise


def feather(size_wh: tuple[int, int], margin: float) -> Floats:
    """1 in the middle, falling to 0 at the edges over `margin` of each side."""
    across, down = (np.clip((0.5 - np.abs(np.linspace(-0.5, 0.5, n))) / margin, 0, 1) for n in size_wh)
    return np.outer(down, across).astype(np.float32)


def blend(canvas: Pixels, colour: NDArray[Any], alpha: Floats, left: int = 0, top: int = 0) -> None:
    """Paints `colour` (one value or a picture) through `alpha`, which must fit on the canvas."""
    region = canvas[top : top + alpha.shape[0], left : left + alpha.shape[1]]
    region[:] = (region + (colour.astype(np.float32) - region) * alpha[..., None]).clip(0, 255)


def corner_for(canvas: Pixels, patch_wh: tuple[int, int], left: float, top: float) -> tuple[int, int]:
    """The nearest top-left corner at which a patch fits on the canvas."""
    width, height = size_of(canvas)
    return int(np.clip(left, 0, width - patch_wh[0])), int(np.clip(top, 0, height - patch_wh[1]))


def extent(mask: NDArray[np.bool_], left: int, top: int) -> Box:
    x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return left + x, top + y, left + x + width, top + y + height


def daylight(canvas: Pixels) -> Floats:
    """The colour of the scene's brightest things, nearly neutral: what lights its smoke and haze."""
    brightest = np.percentile(canvas[::8, ::8].reshape(-1, 3), 97, axis=0)
    return cast(Floats, (0.3 * brightest + 0.7 * max(brightest.mean(), 130)).astype(np.float32))
