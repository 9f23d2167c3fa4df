"""The kinds of training picture that a recipe can mix."""

from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.random import Generator

from inference.boxes import Box, Pixels, size_of
from inference.datasets import FIRE, SMOKE
from inference.serving.skyline import skyline_height
from inference.training.corpus import Corpus, NothingToDrawError, Sample
from inference.training.framing import reframed, unstretched
from inference.training.synthesis.clutter import add_clutter
from inference.training.synthesis.flame import add_warm_patch
from inference.training.synthesis.paint import blend, corner_for, cut, feather, log_uniform
from inference.training.synthesis.scenery import add_fog, ground_cells, ground_point, vista
from inference.training.synthesis.smoke import add_plume

Size = tuple[int, int]
Kind = Callable[[Generator, Corpus, Size], Sample]
TRIES = 200


def boxed(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """A real fire with its boxes."""
    return reframed(rng, corpus.boxed.draw(rng), size_wh, least_share=0.6)


def unboxed(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """A real fire that nobody boxed, so it is kept nearly whole. For classifiers only."""
    return reframed(rng, corpus.unboxed.draw(rng), size_wh, least_share=0.8)


def clear(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """A real picture without fire."""
    sample = corpus.clear.draw(rng)
    return reframed(rng, sample, size_wh, least_share=min(0.7, size_wh[0] / sample.pixels.shape[1]))


def fog(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """Thick fog over harmless things."""
    sample = decoy(rng, corpus, size_wh)
    add_fog(rng, sample.pixels, log_uniform(rng, 0.6, 2.8))
    return sample


def decoy(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """Scenery with harmless specks. Every drawn fire starts from one of these."""
    sample = _vista(rng, corpus, size_wh) if rng.random() < 0.3 else clear(rng, corpus, size_wh)
    for _ in range(rng.integers(0, 5)):
        if point := ground_point(rng, sample.pixels):
            box = _add_warm_decoy(rng, corpus, sample.pixels, point) if rng.random() < 0.3 else None
            sample.decoys.append(box or add_clutter(rng, sample.pixels, point))
    if rng.random() < 0.3:
        add_fog(rng, sample.pixels, rng.uniform(0.1, 0.7))
    return sample


def plume(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """Drawn smoke, from a distant wisp to a column."""

    def draw(sample: Sample, point: tuple[float, float]) -> None:
        sample.label(add_plume(rng, sample.pixels, point, log_uniform(rng, 22, 170)), SMOKE)

    return _drawn_fire(rng, corpus, size_wh, draw)


def flame(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """Real flames set down small, some under drawn smoke."""

    def draw(sample: Sample, point: tuple[float, float]) -> None:
        donor, length = corpus.boxed.draw(rng), log_uniform(rng, 9, 56)
        if not (flames := donor.boxes[donor.boxes.classes == FIRE]):
            return
        patch = cut(donor.pixels, flames.box(int(rng.integers(len(flames)))))
        if box := add_warm_patch(rng, sample.pixels, patch, point, length):
            sample.label(box, FIRE)
            if rng.random() < 0.3:
                sample.label(add_plume(rng, sample.pixels, (point[0], box[1]), length * rng.uniform(2, 5)), SMOKE)

    return _drawn_fire(rng, corpus, size_wh, draw)


def insets(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """Whole photographs, with fire and without, shrunk and faded into scenery."""
    sample = clear(rng, corpus, size_wh)
    half_w, half_h = size_wh[0] // 2, size_wh[1] // 2
    for corner in ((0, 0), (half_w, 0), (0, half_h), (half_w, half_h)):
        share = rng.uniform(0.45, 1)
        inset_wh = round(half_w * share), round(half_h * share)
        inset = (boxed if rng.random() < 0.55 else clear)(rng, corpus, inset_wh)
        offset = rng.uniform(0, 1 - share, 2) * (half_w, half_h)
        left, top = corner_for(sample.pixels, inset_wh, *(offset + corner))
        blend(sample.pixels, inset.pixels, feather(inset_wh, rng.uniform(0.02, 0.15)), left, top)
        sample.boxes += inset.boxes.moved(shift_xy=(left, top))
    sample.has_fire = bool(sample.boxes)
    return sample


def mosaic(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """Four real fires that meet at a point, unstretched: more boxes to a picture, and at more scales."""
    width, height = size_wh
    x, y = (rng.uniform(0.25, 0.75, 2) * size_wh).astype(int).tolist()
    sample = Sample(np.empty((height, width, 3), np.uint8))
    for (left, right), (top, bottom) in product(((0, x), (x, width)), ((0, y), (y, height))):
        tile = unstretched(rng, corpus.boxed.draw(rng), (right - left, bottom - top), least_share=0.55)
        sample.pixels[top:bottom, left:right] = tile.pixels
        sample.boxes += tile.boxes.moved(shift_xy=(left, top))
    sample.has_fire = bool(sample.boxes)
    return sample


def whole(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """A real fire nearly as it is served, so that a box learns where a plume ends."""
    return unstretched(rng, corpus.boxed.draw(rng), size_wh, least_share=0.8)


def skyline(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """A hazy stretch of skyline."""
    sample, _ = _horizon(rng, corpus, size_wh)
    add_fog(rng, sample.pixels, rng.uniform(0, 0.4))
    return sample


def distant(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    """The same, with one small plume at the skyline or in the haze just under it."""
    for _ in range(TRIES):
        sample, horizon_y = _horizon(rng, corpus, size_wh)
        source = rng.uniform(0.05, 0.95) * size_wh[0], horizon_y + rng.uniform(0, 0.25) * size_wh[1]
        sample.label(add_plume(rng, sample.pixels, source, log_uniform(rng, 22, 110)), SMOKE)
        if sample.has_fire:
            add_fog(rng, sample.pixels, rng.uniform(0, 0.4))
            return sample
    raise NothingToDrawError("No plume could be drawn at a skyline.")


RGB_KINDS: dict[str, Kind] = {
    kind.__name__: kind
    for kind in (boxed, whole, mosaic, unboxed, clear, fog, decoy, plume, flame, insets, skyline, distant)
}


def _drawn_fire(
    rng: Generator, corpus: Corpus, size_wh: Size, draw: Callable[[Sample, tuple[float, float]], None]
) -> Sample:
    wanted = rng.integers(1, 4)
    for _ in range(TRIES):
        sample = decoy(rng, corpus, size_wh)
        for _ in range(6):
            if len(sample.boxes) < wanted and (point := ground_point(rng, sample.pixels)):
                draw(sample, point)
        if sample.has_fire:
            return sample
    raise NothingToDrawError("No fire could be drawn: the datasets need pictures of ground, and boxed flames.")


def _horizon(rng: Generator, corpus: Corpus, size_wh: Size) -> tuple[Sample, float]:
    make = _vista if rng.random() < 0.3 else clear
    for _ in range(TRIES):
        sample = make(rng, corpus, size_wh)
        if (share := skyline_height(sample.pixels)) and 0.2 < share < 0.75:
            sample.is_window = True
            return sample, share * size_wh[1]
    raise NothingToDrawError("The datasets need fire-free pictures with a skyline.")


def _vista(rng: Generator, corpus: Corpus, size_wh: Size) -> Sample:
    views = sorted((clear(rng, corpus, size_wh).pixels for _ in range(6)), key=lambda view: ground_cells(view).mean())
    return Sample(vista(rng, sky=views[0], lands=views[-rng.integers(2, 4) :]))


def _add_warm_decoy(rng: Generator, corpus: Corpus, canvas: Pixels, point: tuple[float, float]) -> Box | None:
    """Autumn leaves, bare earth or a sunset, pasted exactly as flames are."""
    for _ in range(8):
        donor = corpus.clear.draw(rng).pixels
        left, top = rng.uniform(0, 0.65, 2) * size_of(donor)
        patch = cut(donor, (left, top, *np.add((left, top), np.multiply(size_of(donor), 0.35))))
        if box := add_warm_patch(rng, canvas, patch, point, log_uniform(rng, 16, 56)):
            return box
    return None
