"""The lie of the land: a gentle valley with a lake, and mountains around it."""

import cv2
import numpy as np
from numpy.random import Generator

from inference.boxes import Floats
from monitor.exercise.world.noise import fractal, ramp

SIDE, TEXEL_M = 1024, 16.0
REACH_M = 7000.0
WATER_LEVEL_M = -14.0
LAKE_DISTANCE_M = 750


class Land:
    def __init__(self, rng: Generator) -> None:
        north, east = (np.mgrid[:SIDE, :SIDE].astype(np.float32) - SIDE / 2) * TEXEL_M
        distance = np.hypot(east, north)
        hills = fractal(rng, SIDE, 64, 4, 0.45)
        ridges = np.maximum(2.2 - np.abs(fractal(rng, SIDE, 8, 6, 0.5)), 0) ** 2
        height = (hills - hills[SIDE // 2, SIDE // 2] * ramp(distance, 900, 0)) * (4 + 22 * ramp(distance, 250, 1800))
        height += 95 * ridges * ramp(distance, 900, 6500)
        lake = LAKE_DISTANCE_M * np.exp(2j * np.pi * rng.random())
        height -= 60 * ramp(np.hypot(east - float(lake.real), north - float(lake.imag)), 480, 100)

        rise_north, rise_east = np.gradient(np.maximum(height, WATER_LEVEL_M), TEXEL_M)
        sunlight = np.clip(1 + 1.1 * (rise_east + rise_north), 0.5, 1.45) * (1 + 0.07 * fractal(rng, SIDE, 64, 4, 0.7))
        self._layers = np.dstack([height, sunlight]).astype(np.float32)

    def survey(self, east: Floats, north: Floats) -> tuple[Floats, Floats, Floats]:
        """For a grid of places: the surface's height, how well it is lit, and 1 where it is water."""
        found = cv2.remap(self._layers, east / TEXEL_M + SIDE / 2, north / TEXEL_M + SIDE / 2, cv2.INTER_LINEAR)
        height, sunlight = (np.asarray(layer, np.float32) for layer in cv2.split(found))
        return np.maximum(height, WATER_LEVEL_M), sunlight, ramp(height, WATER_LEVEL_M + 0.3, WATER_LEVEL_M - 0.3)
