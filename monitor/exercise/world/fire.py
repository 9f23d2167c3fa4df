"""A fire as a function of time: its scar, the flames along its edge, and the puffs of its plume."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from inference.boxes import Floats
from monitor.exercise.world.noise import ramp

FLAMES, PUFFS = 70, 150
PUFF_LIFE_S = 50


class Billboards(NamedTuple):
    """Flat pictures that face the camera."""

    points: Floats
    sizes_m: Floats
    ages: Floats
    """From 0 to 1, over the life of each."""


class Fire:
    def __init__(self, rng: Generator) -> None:
        self._downwind = complex(np.exp(2j * np.pi * rng.random()))  # east + north j
        self._lobes = rng.uniform(0, 2 * np.pi, 3).tolist()
        self._flames = rng.random((4, FLAMES), dtype=np.float32)
        self._puffs = rng.random((3, PUFFS), dtype=np.float32)
        self._eddies = rng.standard_normal((3, PUFFS), dtype=np.float32)

    def marks(self, east: Floats, north: Floats, time_s: float) -> tuple[Floats, Floats]:
        """How burnt each place is, and how deep in the plume's shadow, from 0 to 1."""
        burnt, shadow = np.zeros_like(east), np.zeros_like(east)
        near = np.maximum(np.abs(east), np.abs(north)) < 250
        places = (east[near] + 1j * north[near]) / self._downwind
        edge_m = self._radius_m(np.angle(places).astype(np.float32), time_s)
        burnt[near] = ramp(np.asarray(np.abs(places) / edge_m, np.float32), 1.35, 0.9)
        shadow[near] = ramp(np.hypot((places.real - 80) / 110, places.imag / 55), 1, 0.4)
        return burnt, shadow

    def flames(self, time_s: float) -> Billboards:
        """Each by its foot. They crowd together and stand tallest at the head of the fire."""
        around, inset, vigour, phase = self._flames
        angles = np.pi * (2 * around - 1) * (0.55 + 0.3 * np.abs(2 * around - 1))
        places = self._edge(angles, time_s) * (1.05 - 0.7 * inset**3)
        ages = (phase + time_s / 3.1) % 1
        heights_m = (15 + 6 * np.cos(angles)) * (0.45 + 1.1 * vigour**2) * (0.8 + 0.3 * np.sin(np.pi * ages))
        return Billboards(np.column_stack([places.real, places.imag, np.full(FLAMES, 2)]), heights_m, ages)

    def puffs(self, time_s: float) -> Billboards:
        """Each by its middle. It leaves the flames, slows as it cools, and is bent over by the wind."""
        around, size, phase = self._puffs
        ages = ((phase + time_s / PUFF_LIFE_S) % 1) ** 1.3
        growth = 1.3 - 0.3 * math.exp(-time_s / 90)
        spread_m = (2 + 23 * ages) * growth
        places = self._edge(4.4 * (around - 0.5), time_s) * 0.8 * (1 - 0.5 * ages)
        places += self._downwind * 135 * growth * ages**1.6 + spread_m * (self._eddies[0] + 1j * self._eddies[1])
        heights_m = 7 + 105 * growth * ages**0.85 + 0.5 * spread_m * self._eddies[2]
        sizes_m = (20 + 66 * ages) * (0.6 + 0.8 * size) * growth
        return Billboards(np.column_stack([places.real, places.imag, heights_m]), sizes_m, ages)

    def _edge(self, angles: Floats, time_s: float) -> NDArray[np.complex64]:
        return np.asarray(self._radius_m(angles, time_s) * np.exp(1j * angles) * self._downwind, np.complex64)

    def _radius_m(self, angles: Floats, time_s: float) -> Floats:
        """By the angle from downwind. Growth levels off, so that a long exercise still has one small fire."""
        ragged = sum(0.13 * np.sin(count * angles + phase) for count, phase in zip((2, 3, 7), self._lobes, strict=True))
        return np.asarray((48 - 16 * math.exp(-time_s / 180)) * (1 + ragged), np.float32)
