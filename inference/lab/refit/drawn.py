"""Small fires drawn on the site's own ground, so that a refit cannot learn that nothing ever burns there."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np
from numpy.random import Generator

from inference.boxes import Boxes, Pixels, surroundings
from inference.datasets import CLASSES, DatasetError, LabelledPicture
from inference.lab.examples import Example, view_of
from inference.training.corpus import Corpus, Sample
from inference.training.kinds import Kind, distant, flame, plume
from inference.training.synthesis.paint import cut

FRAMES: dict[Kind, int] = {plume: 120, flame: 60, distant: 60}
WINDOWS: dict[Kind, int] = {plume: 300, distant: 300}
SIZE_WH = (320, 256)


class Drawings:
    def __init__(self, rng: Generator, examples: Sequence[Example]) -> None:
        self._rng = rng
        self._corpus = Corpus([LabelledPicture(view_of(e.path), e.has_fire, _boxes(e)) for e in examples], [])

    def frames(self) -> Iterator[Pixels]:
        return (each.pixels for each in self._drawn(FRAMES))

    def windows(self) -> Iterator[Pixels]:
        """Smoke as the verifier sees it from close by. Faint plumes are what a refit loses first."""
        for each in self._drawn(WINDOWS):
            yield each.pixels if each.is_window else cut(each.pixels, surroundings(each.boxes.box(0), SIZE_WH))

    def _drawn(self, counts: Mapping[Kind, int]) -> Iterator[Sample]:
        for kind, count in counts.items():
            with suppress(DatasetError):  # no boxed flame to copy, or no skyline to draw on
                for _ in range(count):
                    yield kind(self._rng, self._corpus, SIZE_WH)


def _boxes(example: Example) -> Boxes | None:
    xyxy = np.array([each[1:] for each in example.labels], np.float32).reshape(-1, 4)
    classes = np.array([CLASSES.index(each.kind) for each in example.labels], np.int64)
    return None if example.is_unboxed else Boxes(xyxy, classes, np.ones(len(xyxy), np.float32))
