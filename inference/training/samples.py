"""The pictures of a run. Each is a pure function of the seed and its place, so a resumed run sees the same ones."""

import json
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from inference.boxes import size_of, surroundings
from inference.datasets import CLASSES, DatasetError, LabelledPicture, read_dataset
from inference.training.augment import augmented
from inference.training.corpus import Corpus, Sample
from inference.training.framing import windowed
from inference.training.kinds import RGB_KINDS
from inference.training.recipe import Recipe, RecipeError
from inference.training.selection import pictures_of
from inference.training.synthesis.camera import rephotograph
from inference.training.synthesis.paint import log_uniform
from inference.training.thermal_kinds import THERMAL_KINDS

AS_IT_IS = "as it is"
Slot = tuple[str, int]
"""A kind of picture, and which one of that kind."""


class Samples:
    def __init__(self, recipe: Recipe, data_root: Path, split: str = "train") -> None:
        self._kinds = THERMAL_KINDS if recipe.modality == "thermal" else RGB_KINDS
        if unknown := recipe.mix.keys() - self._kinds.keys():
            raise RecipeError(f"Unknown kinds in the mix: {', '.join(unknown)}. Choose from {', '.join(self._kinds)}.")
        self.recipe = recipe
        pictures = pictures_of(recipe, data_root, split)
        if recipe.task == "detect":
            _check_classes(recipe, pictures)
            pictures = [each for each in pictures if recipe.mix or each.unit_boxes is not None]
        if split == "train" and not recipe.mix and not any(each.has_fire for each in pictures):
            raise DatasetError(
                f"The train split has no picture of fire{' with boxes' if recipe.task == 'detect' else ''}, "
                "so the model would learn to call everything clear."
            )
        other = [picture for name in recipe.other_imagery for picture in read_dataset(data_root / name, split)]
        self._corpus = Corpus(pictures, other)
        self._changes = recipe.augment if split == "train" else ()
        mix = recipe.mix or {AS_IT_IS: len(pictures)}
        self.slots: list[Slot] = [(kind, index) for kind, count in mix.items() for index in range(count)]

    def make(self, slot: Slot, epoch: int = 0) -> Sample:
        kind, index = slot
        if kind == AS_IT_IS:
            return self._as_it_is(index, epoch)
        rng = np.random.default_rng([self.recipe.seed, zlib.crc32(kind.encode()), index, epoch])
        sample = self._kinds[kind](rng, self._corpus, self.recipe.picture_wh)
        if self.recipe.task == "detect" and sample.has_fire and not sample.boxes:
            raise RecipeError(f"The mix's kind {kind} has fires without boxes, which a detector would learn to ignore.")
        sample = augmented(rng, replace(sample, pixels=rephotograph(rng, sample.pixels)), self._changes)
        return _as_candidate(rng, sample, self.recipe.serve_side) if self.recipe.task == "verify" else sample

    def _as_it_is(self, index: int, epoch: int) -> Sample:
        # Seeded by name, not by place, so that every fold can use the same cached features.
        name = self._corpus.all.pictures[index].path.name
        rng = np.random.default_rng([self.recipe.seed, zlib.crc32(name.encode(errors="replace")), epoch])
        sample = self._corpus.all.sample(index)
        return augmented(rng, windowed(sample, (0, 0, *size_of(sample.pixels)), self.recipe.picture_wh), self._changes)


def _check_classes(recipe: Recipe, pictures: list[LabelledPicture]) -> None:
    """Labels number their classes, so in another order a detector would call smoke fire."""
    needed = 1 + max((int(each.unit_boxes.classes.max()) for each in pictures if each.unit_boxes), default=0)
    if recipe.classes not in (CLASSES, CLASSES[:needed]):
        raise RecipeError(f"For these labels, set classes = {json.dumps(CLASSES[:needed])}.")


def _as_candidate(rng: Generator, sample: Sample, side: int) -> Sample:
    """What a verifier is shown: the surroundings of a box, or now and then the whole frame."""
    width, height = size_of(sample.pixels)
    if sample.is_window:
        return windowed(sample, (0, 0, width, height), (side, side))
    suspects = [sample.boxes.box(index) for index in range(len(sample.boxes))] if sample.has_fire else sample.decoys
    if suspects:
        box = suspects[rng.integers(len(suspects))]
    elif sample.has_fire or rng.random() < 0.5:
        box = (0, 0, width, height)
    else:
        x, y, reach = rng.uniform(0, width), rng.uniform(0, height), log_uniform(rng, 15, 50)
        box = (x - reach, y - reach, x + reach, y + reach)
    # Composed pictures stand for half of a served frame, so the smallest window is twice as large a share of them.
    x0, y0, x1, y1 = box
    reach = max(x1 - x0, y1 - y0, 0.12 * width) / 2 * rng.uniform(0.85, 1.25)
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    window = surroundings((x - reach, y - reach, x + reach, y + reach), (width, height))
    return windowed(sample, window, (side, side))
