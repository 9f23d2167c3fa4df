"""The kinds of training picture for a thermal model.

In the public data only fire frames are dark, captioned or tilted. Here fire goes onto every kind of ground, and
fire-free ground is darkened, captioned and tilted too, so that only the heat itself tells the two apart.
"""

import cv2
import numpy as np
from numpy.random import Generator

from inference.boxes import Pixels, intersections, size_of
from inference.datasets import FIRE
from inference.training.corpus import Corpus, Sample
from inference.training.framing import reframed, windowed
from inference.training.kinds import Kind, Size, boxed, clear
from inference.training.synthesis.heat import add_heat, add_marks, dimmed, fire_line, lifted
from inference.training.synthesis.paint import cut, log_uniform


def ground(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """Fire-free ground, by day or dark, where people, engines and roofs are the brightest things."""
    pixels = _ground(rng, corpus, size_wh)
    if rng.random() < 0.35:
        pixels = dimmed(rng, pixels, log_uniform(rng, 30, 255))
    elif rng.random() < 0.3:
        pixels = (255 * np.linspace(0, 1, 256) ** rng.uniform(2, 5)).astype(np.uint8)[pixels]
    add_marks(rng, pixels)
    return Sample(pixels)


def hot(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """Real burn piles and drawn fire lines on any ground."""
    sample = Sample(dimmed(rng, _ground(rng, corpus, size_wh), rng.uniform(10, 190)))
    while not sample.has_fire or (len(sample.boxes) < 3 and rng.random() < 0.4):
        donor = corpus.boxed.draw(rng)
        heat = fire_line(rng) if rng.random() < 0.5 else lifted(rng, cut(donor.pixels, donor.boxes.box(0)))
        sample.label(add_heat(rng, sample.pixels, heat), FIRE)
    add_marks(rng, sample.pixels)
    return sample


def front(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """One drawn fire line, for which the data need no boxed fire."""
    sample = Sample(dimmed(rng, clear(rng, corpus, size_wh).pixels, rng.uniform(60, 190)))
    while not sample.has_fire:
        sample.label(add_heat(rng, sample.pixels, fire_line(rng)), FIRE)
    return sample


def close(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """A real fire from nearer by, on ground of any grey."""
    while not (sample := reframed(rng, corpus.boxed.draw(rng), size_wh, least_share=0.3)).has_fire:
        pass
    sample.pixels = np.linspace(rng.uniform(0, 140), 255, 256).astype(np.uint8)[sample.pixels]
    return sample


def glimpse(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """A real fire that the frame's edge cuts, in a picture that spans only some of the greys."""
    sample = corpus.boxed.draw(rng)
    pixels, unit_xyxy = sample.pixels, sample.boxes.xyxy[0] / (size_of(sample.pixels) * 2)
    start = unit_xyxy[:2] + rng.uniform(0, 0.55) * (unit_xyxy[2:] - unit_xyxy[:2])
    span, axis = rng.uniform(0.4, 0.9), rng.integers(2)
    corner = np.clip(start - span * rng.uniform(0.1, 0.7), 0, 1 - span)
    corner[axis] = min(start[axis], 1 - span)
    x0, y0, x1, y1 = np.hstack([corner, corner + span]) * (size_of(pixels) * 2)
    seen = windowed(sample, (x0, y0, x1, y1), size_wh)
    return Sample(_turned(rng, _flattened(rng, seen.pixels)), seen.has_fire)


def flat(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """Fire-free ground in as few greys. Half of it is the ground beside a real fire, by the same camera."""
    pixels = ground(rng, corpus, size_wh).pixels
    for _ in range(20 * rng.integers(2)):
        sample, span = corpus.boxed.draw(rng), rng.uniform(0.35, 0.6)
        corner = rng.uniform(0, 1 - span, 2)
        window = np.hstack([corner, corner + span]) * (size_of(sample.pixels) * 2)
        part = windowed(sample, tuple(window), size_wh).pixels
        # Not all heat is boxed, so anything that stands out rules a window out.
        is_beside = not intersections(sample.boxes.xyxy, window[None].astype(np.float32)).any()
        if is_beside and part.max() < np.median(part) + 45:
            pixels = part
            break
    return Sample(_turned(rng, _flattened(rng, pixels)))


def night(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """Fire-free ground so dark that people and engines shine as fires do."""
    pixels = reframed(rng, corpus.clear.draw(rng), size_wh, least_share=0.6).pixels
    levels = (pixels - pixels.min()) / max(np.ptp(pixels), 1)
    pixels = (255 * levels ** rng.uniform(1, 4)).astype(np.uint8)
    add_marks(rng, pixels)
    return Sample(pixels)


def reversed_fire(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """A grey picture is looked at both ways up. Read the wrong way, a fire is a cold spot and must be passed over."""
    return Sample(255 - (boxed if rng.random() < 0.5 else hot)(rng, corpus, size_wh).pixels)


def visible(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """A photograph in grey, either way up: fog and monochrome cameras cannot be told from thermal by colour."""
    sample = reframed(rng, corpus.other_imagery.draw(rng), size_wh, least_share=0.6)
    grey = np.asarray(cv2.cvtColor(cv2.cvtColor(sample.pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB), np.uint8)
    return Sample(~grey if rng.random() < 0.5 else grey)


THERMAL_KINDS: dict[str, Kind] = {
    kind.__name__: kind for kind in (boxed, close, glimpse, flat, front, ground, hot, night, reversed_fire, visible)
}


def _ground(rng: Generator, corpus: Corpus, size_wh: Size) -> Pixels:
    pixels = clear(rng, corpus, size_wh).pixels
    if rng.random() < 0.3:
        pixels = np.dstack([cv2.equalizeHist(pixels[..., 0])] * 3)
    return 255 - pixels if rng.random() < 0.35 else pixels


def _flattened(rng: Generator, pixels: Pixels) -> Pixels:
    darkest = rng.uniform(0, 120)
    return np.linspace(darkest, rng.uniform(darkest + 110, 255), 256).astype(np.uint8)[pixels]


def _turned(rng: Generator, pixels: Pixels) -> Pixels:
    return pixels[:: rng.choice([1, -1]), :: rng.choice([1, -1])].copy()
