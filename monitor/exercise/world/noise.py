import cv2
import numpy as np
from numpy.random import Generator

from inference.boxes import Floats


def fractal(rng: Generator, side: int, cells: int, octaves: int, roughness: float = 0.5) -> Floats:
    """A square of cloud-like noise that tiles, with mean 0 and spread 1. `side` and `cells` are powers of two."""
    noise = rng.standard_normal((cells, cells), dtype=np.float32)
    for octave in range(1, (side // cells).bit_length()):
        noise = np.asarray(cv2.pyrUp(np.pad(noise, 2, "wrap")), np.float32)[4:-4, 4:-4]
        if octave < octaves:
            noise += roughness**octave * rng.standard_normal(noise.shape, dtype=np.float32)
    sample = noise[::4, ::4]
    return np.asarray((noise - sample.mean()) / sample.std(), np.float32)


def ramp(values: Floats, zero_at: float, one_at: float) -> Floats:
    return np.asarray(np.clip((values - zero_at) * (1 / (one_at - zero_at)), 0, 1), np.float32)


def mix(under: Floats, over: Floats, share: Floats) -> Floats:
    return under + (over - under) * share[..., None]


def rgb(red: float, green: float, blue: float) -> Floats:
    return np.array([red, green, blue], np.float32)
