"""Changes of view that carry a sample's boxes along."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from inference.boxes import Box, Boxes, Pixels, areas, size_of
from inference.training.corpus import Sample
from inference.training.synthesis.paint import cut, log_uniform, resized


def windowed(sample: Sample, window: Box, size_wh: tuple[int, int]) -> Sample:
    """A part of the sample at a new size, without the boxes that are mostly outside it."""
    part = cut(sample.pixels, window)
    scale_x, scale_y = np.divide(size_wh, size_of(part))
    boxes = sample.boxes.moved(shift_xy=(-window[0], -window[1])).moved((scale_x, scale_y))
    return carried(sample, resized(part, *size_wh), boxes)


def carried(sample: Sample, pixels: Pixels, boxes: Boxes) -> Sample:
    """The sample in a new view, given where its boxes went."""
    inside = boxes.clipped(size_of(pixels))
    kept = inside[areas(inside.xyxy) > 0.15 * areas(boxes.xyxy)]
    return Sample(pixels, bool(kept) if sample.boxes else sample.has_fire, kept)


def reframed(rng: Generator, sample: Sample, size_wh: tuple[int, int], least_share: float) -> Sample:
    """A random window that spans at least `least_share` of each side, mirrored half the time."""
    whole = np.array(size_of(sample.pixels))
    window_wh = np.minimum(whole * log_uniform(rng, least_share, 1.1) * rng.uniform(1, 1.2, 2), whole)
    return _somewhere(rng, sample, window_wh, size_wh)


def unstretched(rng: Generator, sample: Sample, size_wh: tuple[int, int], least_share: float) -> Sample:
    """The same, but of about the new size's shape, and at least `least_share` of the largest such window."""
    whole = np.array(size_of(sample.pixels))
    largest = np.multiply(size_wh, (whole / size_wh).min())
    window_wh = np.minimum(largest * log_uniform(rng, least_share, 1.1) * rng.uniform(1, 1.2, 2), whole)
    return _somewhere(rng, sample, window_wh, size_wh)


def _somewhere(rng: Generator, sample: Sample, window_wh: NDArray[np.float64], size_wh: tuple[int, int]) -> Sample:
    left, top = rng.uniform(0, size_of(sample.pixels) - window_wh)
    view = windowed(sample, (left, top, left + window_wh[0], top + window_wh[1]), size_wh)
    return mirrored(view) if rng.random() < 0.5 else view


def mirrored(sample: Sample) -> Sample:
    flipped = sample.boxes.moved((-1, 1), (sample.pixels.shape[1], 0))
    boxes = Boxes(flipped.xyxy[:, [2, 1, 0, 3]], flipped.classes, flipped.scores)
    return replace(sample, pixels=sample.pixels[:, ::-1].copy(), boxes=boxes)
