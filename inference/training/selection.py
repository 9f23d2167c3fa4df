"""Which pictures a recipe learns from and is measured on."""

from pathlib import Path

import numpy as np

from inference.datasets import DatasetError, LabelledPicture, read_dataset
from inference.training.folds import fold_of_each
from inference.training.recipe import Recipe

HELD_OUT = "held-out"


def pictures_of(recipe: Recipe, data_root: Path, split: str) -> list[LabelledPicture]:
    """A recipe's fold is taken out of its `train` split, and is its HELD_OUT split."""
    on_disk = "train" if split == HELD_OUT else split
    pictures = [picture for name in recipe.datasets for picture in read_dataset(data_root / name, on_disk)]
    if recipe.sources and not (pictures := [each for each in pictures if each.source in recipe.sources]):
        raise DatasetError(f"The {on_disk} split has no pictures from {', '.join(recipe.sources)}.")
    if on_disk != "train":
        return pictures
    if recipe.most_pictures:
        # Not by the recipe's seed, so that runs which are compared learn from the same pictures.
        chosen = np.random.default_rng(0).permutation(len(pictures))[: recipe.most_pictures]
        pictures = [pictures[index] for index in sorted(chosen)]
    if not recipe.fold:
        return pictures
    number, count = recipe.fold
    folds = fold_of_each(pictures, count)
    return [each for each, fold in zip(pictures, folds, strict=True) if (fold == number) == (split == HELD_OUT)]
