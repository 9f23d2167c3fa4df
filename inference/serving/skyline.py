"""Where to look for distant smoke. Distance piles up under the skyline, where a plume is a few faint pixels."""

import cv2
import numpy as np

from inference.boxes import Box, Pixels

ROWS, SPAN = 48, 3
LEAST_STEP, LEAST_CONTRAST = 20, 40  # in blue levels: across the line, and between all above and all below it
WINDOW_WIDTH, WINDOW_HEIGHT = 0.38, 0.27  # of the picture's width; three windows overlap a little
ABOVE = 0.4


def skyline_height(pixels: Pixels) -> float | None:
    """How far down the picture bright sky meets darker ground, as a share of its height. None with no sky in view."""
    coarse = cv2.resize(pixels[::2, ::4, 2], (16, ROWS), interpolation=cv2.INTER_AREA)
    blue = np.median(coarse, axis=1)
    rows = range(SPAN, ROWS * 5 // 6)
    steps = [blue[row - SPAN : row].mean() - blue[row : row + SPAN].mean() for row in rows]
    row = rows[int(np.argmax(steps))]
    if max(steps) < LEAST_STEP or blue[:row].mean() - blue[row:].mean() < LEAST_CONTRAST:
        return None
    return row / ROWS


def skyline_windows(pixels: Pixels, size_wh: tuple[int, int]) -> list[Box]:
    if (share := skyline_height(pixels)) is None:
        return []
    width, height = WINDOW_WIDTH * size_wh[0], min(WINDOW_HEIGHT * size_wh[0], size_wh[1])
    top = min(max(share * size_wh[1] - ABOVE * height, 0), size_wh[1] - height)
    return [(left, top, left + width, top + height) for left in np.linspace(0, size_wh[0] - width, 3).tolist()]
