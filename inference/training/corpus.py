"""The pictures that a run draws from, held decoded in memory."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.random import Generator

from inference.boxes import Box, Boxes, Pixels, size_of
from inference.datasets import DatasetError, LabelledPicture


class NothingToDrawError(DatasetError):
    """The pictures can be read, but none suits this kind of sample."""


@dataclass
class Sample:
    pixels: Pixels
    has_fire: bool = False
    boxes: Boxes = field(default_factory=Boxes)
    decoys: list[Box] = field(default_factory=list)
    """Harmless things that were drawn in to look suspicious."""
    is_window: bool = False
    """Already framed as the verifier would see it."""

    def label(self, box: Box | None, class_index: int) -> None:
        if box:
            self.boxes += Boxes.one(box, class_index)
            self.has_fire = True


class Pool:
    """Draws pictures at random, favouring small sources, which hold the rare views."""

    def __init__(self, name: str, pictures: list[LabelledPicture]) -> None:
        self.name = name
        self.pictures = pictures
        counts = Counter(picture.source for picture in pictures)
        self._cumulative = np.cumsum([counts[picture.source] ** -0.35 for picture in pictures])
        self._decode = cache(lambda index: pictures[index].pixels())

    def draw(self, rng: Generator) -> Sample:
        if not self.pictures:
            raise NothingToDrawError(f"The recipe's mix needs {self.name}, and its datasets have none.")
        return self.sample(int(np.searchsorted(self._cumulative, rng.uniform(0, self._cumulative[-1]))))

    def sample(self, index: int) -> Sample:
        picture = self.pictures[index]
        pixels = self._decode(index)
        return Sample(pixels, picture.has_fire, (picture.unit_boxes or Boxes()).moved(size_of(pixels)))


class Corpus:
    def __init__(self, pictures: list[LabelledPicture], other_imagery: list[LabelledPicture]) -> None:
        self.all = Pool("pictures", pictures)
        self.other_imagery = Pool("other imagery without fire", [p for p in other_imagery if not p.has_fire])
        self.boxed = Pool("fire pictures with boxes", [p for p in pictures if p.unit_boxes])
        self.unboxed = Pool("fire pictures without boxes", [p for p in pictures if p.unit_boxes is None])
        self.clear = Pool("pictures without fire", [p for p in pictures if not p.has_fire])
