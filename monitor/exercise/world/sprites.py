"""Flames and smoke, painted from the furthest to the nearest."""

import cv2
import numpy as np
from numpy.random import Generator

from inference.boxes import Floats, Pixels
from monitor.exercise.world.camera import HEIGHT, WIDTH, Camera
from monitor.exercise.world.fire import Billboards
from monitor.exercise.world.noise import fractal, mix, ramp, rgb

SIDE, VARIANTS = 64, 16
NEAREST_M = 60
SOOT, ASH, GLOW = rgb(196, 190, 186), rgb(240, 236, 232), rgb(226, 140, 84)
EMBER, ORANGE, YELLOW = rgb(205, 58, 14), rgb(255, 132, 24), rgb(255, 226, 120)


class Sprites:
    """Each is RGB and opacity, with the colour already multiplied by the opacity."""

    def __init__(self, rng: Generator) -> None:
        self._flames = [_flame(rng) for _ in range(VARIANTS)]
        self._puffs = [_puff(rng) for _ in range(VARIANTS)]

    def paint_smoke(self, picture: Pixels, camera: Camera, puffs: Billboards, thickness: float = 0.9) -> None:
        layer = np.zeros((HEIGHT // 2, WIDTH // 2, 4), np.uint8)  # smoke is soft enough for half the resolution
        colours = mix(GLOW, mix(SOOT, ASH, ramp(puffs.ages, 0, 0.55)), ramp(puffs.ages, -0.03, 0.04))
        opacities = thickness * ramp(puffs.ages, -0.01, 0.02) * (1 - puffs.ages) ** 1.3
        tints = np.column_stack([colours / 255, np.ones(len(colours))]) * opacities[:, None]
        for index, x, y, side in _far_to_near(camera, puffs):
            sprite = cv2.transform(self._puffs[index % VARIANTS], np.diag(tints[index]))
            _paint(layer, np.asarray(sprite), x / 2 - side / 4, y / 2 - side / 4, side / 2)
        left, top, width, height = cv2.boundingRect(cv2.extractChannel(layer, 3))
        if width:
            plume = cv2.resize(layer[top : top + height, left : left + width], None, fx=2, fy=2)
            _over(picture[2 * top : 2 * (top + height), 2 * left : 2 * (left + width)], np.asarray(plume))

    def paint_flames(self, picture: Pixels, camera: Camera, flames: Billboards) -> None:
        for index, x, y, side in _far_to_near(camera, flames):
            sprite = self._flames[(index + int(flames.ages[index] * VARIANTS)) % VARIANTS]
            _paint(picture, sprite, x - side / 2, y - 0.9 * side, side)


def _far_to_near(camera: Camera, boards: Billboards) -> list[tuple[int, float, float, float]]:
    """The index, x, y and side in pixels of each that is in front of the camera."""
    x, y, scale = (each.tolist() for each in camera.project(boards.points))
    ahead = [index for index in np.argsort(scale).tolist() if 0 < scale[index] < camera.focal_px / NEAREST_M]
    return [(index, x[index], y[index], scale[index] * float(boards.sizes_m[index])) for index in ahead]


def _paint(canvas: Pixels, sprite: Pixels, left: float, top: float, side: float) -> None:
    x, y, size = round(left), round(top), max(round(side), 1)
    region = canvas[max(y, 0) : max(y + size, 0), max(x, 0) : max(x + size, 0)]
    if region.size:
        scaled = np.asarray(cv2.resize(sprite, (size, size)), np.uint8)
        _over(region, scaled[max(-y, 0) :, max(-x, 0) :][: region.shape[0], : region.shape[1]])


def _over(region: Pixels, sprite: Pixels) -> None:
    through = cv2.merge([cv2.bitwise_not(cv2.extractChannel(sprite, 3))] * region.shape[2])
    colour = sprite if region.shape[2] == 4 else cv2.cvtColor(sprite, cv2.COLOR_RGBA2RGB)
    region[:] = cv2.add(cv2.multiply(region, through, scale=1 / 255), colour)


def _puff(rng: Generator) -> Pixels:
    """A lumpy ball, lit from above."""
    down, across = np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j].astype(np.float32)
    lumps, out = fractal(rng, SIDE, 8, 4, 0.5), np.hypot(across, down)
    opacity = ramp(out + 0.12 * lumps, 0.85, 0.52) * ramp(out, 1, 0.85)
    light = np.clip(0.84 - 0.3 * down - 0.12 * across + 0.06 * (np.roll(lumps, 2, 0) - lumps), 0.5, 1)
    return _premultiplied(np.dstack([255 * light] * 3), opacity)


def _flame(rng: Generator) -> Pixels:
    """Tongues that are hottest low down, in a faint glow."""
    down, across = np.mgrid[0 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j].astype(np.float32)
    tongues = cv2.resize(fractal(rng, SIDE, 16, 3, 0.7)[: SIDE // 2], (SIDE, SIDE))
    body = 1 - np.hypot(across * (2.1 - 0.9 * down), (down - 0.72) * np.where(down > 0.72, 4, 1.35))
    heat = np.asarray((body + 0.17 * tongues) * ramp(body, -0.2, 0.2), np.float32)
    colour = mix(mix(EMBER, ORANGE, ramp(heat, 0.15, 0.5)), YELLOW, ramp(heat, 0.45, 0.95))
    return _premultiplied(colour, np.maximum(0.92 * ramp(heat, 0.1, 0.55), 0.15 * ramp(body, -0.1, 0.4)))


def _premultiplied(colour: Floats, opacity: Floats) -> Pixels:
    return np.dstack([colour * opacity[..., None], 255 * opacity]).astype(np.uint8)
