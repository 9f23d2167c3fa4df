"""Folds that keep a scene, and pictures that are nearly the same, on one side."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedGroupKFold

from inference.datasets import DatasetError, LabelledPicture
from inference.training.duplicates import joined_scenes, near_duplicates

Pictures = Sequence[LabelledPicture]


def leaks(earlier: Pictures, later: Pictures) -> list[tuple[LabelledPicture, LabelledPicture, str]]:
    """Each picture of the later split that has a relative in the earlier, that relative, and how they are related."""
    scenes = {each.scene: each for each in earlier if each.scene}
    pairs = near_duplicates([each.path for each in earlier], [each.path for each in later])
    found = {b: (earlier[a], "nearly duplicates") for a, b in pairs}
    found |= {b: (scenes[each.scene], "shares a scene with") for b, each in enumerate(later) if each.scene in scenes}
    return [(later[b], *found[b]) for b in sorted(found)]


def groups_of(pictures: Pictures) -> NDArray[np.intp]:
    """A number for each picture. Scenes that share a near-duplicate become one."""
    scenes = joined_scenes([each.scene or str(each.path) for each in pictures], [each.path for each in pictures])
    return np.unique(scenes, return_inverse=True)[1]


def fold_of_each(pictures: Pictures, count: int) -> NDArray[np.intp]:
    """From 1 to `count`, each with about the same share of clear pictures, and of those with flame, smoke or both."""
    strata = [
        str(set(each.unit_boxes.classes.tolist())) if each.unit_boxes else str(each.has_fire) for each in pictures
    ]
    groups = groups_of(pictures)
    if (scenes := len(set(groups))) < count or max(Counter(strata).values()) < count:
        raise DatasetError(f"{len(pictures)} pictures in {scenes} scenes are too few for {count} folds.")
    folds = np.zeros(len(pictures), np.intp)
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=0)
    for number, (_, held_out) in enumerate(splitter.split(groups, strata, groups), 1):
        folds[held_out] = number
    return folds
