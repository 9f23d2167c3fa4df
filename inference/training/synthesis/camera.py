"""What another camera and a radio link would do to the same scene."""

import cv2
import numpy as np
from numpy.random import Generator

from inference.boxes import Pixels


def rephotograph(rng: Generator, pixels: Pixels) -> Pixels:
    """Exposure, white balance, saturation, focus and compression. Hue is kept: it is what marks a flame."""
    levels = np.linspace(0, 1, 256)[:, None] ** rng.uniform(0.75, 1.35)
    curves = 255 * levels * rng.uniform(0.75, 1.15) * rng.uniform(0.95, 1.05, 3) + rng.uniform(-8, 14)
    picture = cv2.LUT(pixels, curves.clip(0, 255).astype(np.uint8)[None])
    grey = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    saturation = rng.uniform(0.55, 1.25)
    picture = cv2.addWeighted(picture, saturation, grey, 1 - saturation, 0)
    if rng.random() < 0.4:
        sharpness = rng.uniform(0.2, 2)
        picture = cv2.addWeighted(picture, sharpness, cv2.GaussianBlur(picture, (0, 0), 1), 1 - sharpness, 0)
    if rng.random() < 0.6:
        encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 95))])[1]
        return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return np.asarray(picture)
