"""Whether finding nothing in a frame means anything. A frame that fails here is still analysed."""

import cv2
import numpy as np

from inference.media.decoding import Pixels
from inference.media.frame import Frame, Modality
from inference.media.thermal import Thermal

JUDGED_SIDE = 480  # about what the models see, so softness that they would not notice is not blur

DARK = 32
GLARE = 250
FEATURELESS = 12  # grey levels from the darkest to the brightest part of a frame
WIDE_STEP_PX = 8
CLEAR_EDGE = 20
BLURRED = 0.15  # share of an edge's height crossed in one pixel: 1 when sharp, 1/8 for a smooth ramp


def why_unseen(frame: Frame) -> str | None:
    """One of "too dark", "washed out" and "blurred", or None for a frame that can be judged."""
    if frame.thermal and frame.modality == Modality.THERMAL and _has_signal(frame.thermal):
        return None

    grey = _small_grey(frame.pixels)
    darkest, dim, bright, brightest = _percentiles(grey[::2, ::2], 0.1, 10, 95, 99.9)
    if bright < DARK:
        return "too dark"
    if dim >= GLARE or (brightest - darkest < 2 * CLEAR_EDGE and _is_even(grey) and not _is_coloured(frame.pixels)):
        return "washed out"
    return "blurred" if _is_blurred(grey, contrast=brightest - darkest) else None


def _has_signal(thermal: Thermal) -> bool:
    """Cold, even ground is an answer. No signal at all is a closed shutter, a dead feed or a black night photo."""
    if thermal.readings is not None:
        return bool(np.ptp(thermal.readings) > 0)
    return bool(np.ptp(thermal.intensity) > (0 if thermal.certain else DARK))


def _small_grey(rgb: Pixels) -> Pixels:
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    shrink = min(round(max(grey.shape) / JUDGED_SIDE), min(grey.shape))
    if shrink > 1:
        grey = cv2.resize(grey, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    return np.asarray(grey)


def _is_even(grey: Pixels) -> bool:
    """But for a lens's slow fall-off towards its corners."""
    detail = cv2.absdiff(cv2.blur(grey, (3, 3)), cv2.blur(grey, (41, 41)))
    return _percentiles(np.asarray(detail), 99.9)[0] < FEATURELESS / 3


def _is_coloured(rgb: Pixels) -> bool:
    """Calm water is as even as the inside of a cloud, but it is not pale, as tinted smoke and haze are."""
    colour = rgb[::32, ::32].mean(axis=(0, 1))
    return bool(np.ptp(colour) > max(2 * FEATURELESS, 0.4 * colour.max()))


def _is_blurred(grey: Pixels, contrast: int) -> bool:
    """Only the sharpest edges are judged, so that wide, plain snow or sky does not count against a frame."""
    if min(grey.shape) <= WIDE_STEP_PX:
        return False
    directions = (grey[::4], np.ascontiguousarray(grey[:, ::4].T))
    steps = [(_steepest(lines, 1), _steepest(lines, WIDE_STEP_PX)) for lines in directions]
    no_edge_at_all = contrast >= 2 * CLEAR_EDGE and all(narrow <= 4 for narrow, _ in steps)
    # Motion smears one direction only. Rounding alone makes steps of one level.
    return no_edge_at_all or any(wide >= CLEAR_EDGE and narrow - 1 < BLURRED * wide for narrow, wide in steps)


def _steepest(lines: Pixels, step_px: int) -> int:
    return _percentiles(np.asarray(cv2.absdiff(lines[:, step_px:], lines[:, :-step_px])), 99.9)[0]


def _percentiles(levels: Pixels, *ranks: float) -> list[int]:
    running = np.bincount(levels.ravel(), minlength=256).cumsum()
    return [int(np.searchsorted(running, levels.size * rank / 100)) for rank in ranks]
