"""Where to look for small flames, which vanish when a large frame is shrunk. Colour only points; the models judge."""

import cv2
import numpy as np

from inference.boxes import Box, Pixels, size_of, surroundings

SIDE = 480
SURROUNDS = 25  # pixels at that size
LEAST_RED, LEAST_WARMTH = 120, 50  # in levels: red itself, and red over blue beyond what surrounds it
MOST_WINDOWS = 2


def glint_windows(pixels: Pixels, size_wh: tuple[int, int]) -> list[Box]:
    """Around the warmest specks."""
    step = max(max(pixels.shape[:2]) // SIDE, 1)
    red, blue = (np.ascontiguousarray(pixels[::step, ::step, channel]) for channel in (0, 2))
    warmth = cv2.subtract(red, blue)
    warmth = cv2.subtract(cv2.blur(warmth, (2, 2)), cv2.blur(warmth, (SURROUNDS, SURROUNDS))) * (red >= LEAST_RED)
    scale = size_wh[0] / size_of(red)[0]
    windows: list[Box] = []
    while len(windows) < MOST_WINDOWS:
        _, peak, _, (x, y) = cv2.minMaxLoc(warmth)
        if peak < LEAST_WARMTH:
            break
        windows.append(surroundings((x * scale, y * scale) * 2, size_wh))
        left, top, right, bottom = (round(edge / scale) for edge in windows[-1])
        warmth[top : bottom + 1, left : right + 1] = 0
    return windows
