"""Small fires drawn on the site's own ground, so that a refit cannot learn that nothing ever burns there."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np
from numpy.random import Generator

from inference.boxes import Boxes, Pixels, size_of, surroundings
from inference.datasets import CLASSES, LabelledPicture
from inference.lab.examples import Example, view_of
from inference.media.frame import Frame, Modality
from inference.media.metadata import metadata_for
from inference.media.thermal import Thermal
from inference.training.corpus import Corpus, NothingToDrawError, Sample
from inference.training.framing import reframed
from inference.training.kinds import Kind, distant, flame, plume
from inference.training.synthesis.paint import cut
from inference.training.thermal_kinds import front, hot

Mixes = Mapping[Modality, Mapping[Kind, int]]
FRAMES: Mixes = {Modality.RGB: {plume: 120, flame: 60, distant: 60}, Modality.THERMAL: {hot: 160, front: 80}}
WINDOWS: Mixes = {Modality.RGB: {plume: 300, distant: 300}, Modality.THERMAL: {}}
SIZE_WH = (320, 256)


class Drawings:
    def __init__(self, rng: Generator, examples: Sequence[Example]) -> None:
        self._rng, self._modality = rng, examples[0].modality
        self._corpus = Corpus([LabelledPicture(view_of(e.path), e.has_fire, _boxes(e)) for e in examples], [])

    def frames(self) -> Iterator[Frame]:
        return (_frame_of(each.pixels, self._modality) for each in self._drawn(FRAMES))

    def windows(self) -> Iterator[Pixels]:
        """Smoke as the verifier sees it from close by. Faint plumes are what a refit loses first."""
        for each in self._drawn(WINDOWS):
            yield each.pixels if each.is_window else cut(each.pixels, surroundings(each.boxes.box(0), SIZE_WH))

    def _drawn(self, mixes: Mixes) -> Iterator[Sample]:
        for kind, count in mixes[self._modality].items():
            with suppress(NothingToDrawError):  # no boxed flame to copy, or no skyline to draw on
                for _ in range(count):
                    yield kind(self._rng, self._corpus, SIZE_WH)


def another_view(rng: Generator, example: Example) -> Frame:
    pixels = (frame := example.frame()).pixels
    if frame.thermal and example.modality == Modality.THERMAL:
        pixels = np.dstack([frame.thermal.intensity] * 3)
    return _frame_of(reframed(rng, Sample(pixels), size_of(pixels), least_share=0.6).pixels, example.modality)


def _frame_of(pixels: Pixels, modality: Modality) -> Frame:
    thermal = Thermal(pixels[..., 0].copy()) if modality == Modality.THERMAL else None
    return Frame(metadata_for(size_of(pixels)), size_of(pixels), pixels, thermal)


def _boxes(example: Example) -> Boxes | None:
    xyxy = np.array([each[1:] for each in example.labels], np.float32).reshape(-1, 4)
    classes = np.array([CLASSES.index(each.kind) for each in example.labels], np.int64)
    return None if example.is_unboxed else Boxes(xyxy, classes, np.ones(len(xyxy), np.float32))
