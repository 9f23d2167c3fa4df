"""Folds that keep a scene, and pictures that are nearly the same, on one side."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from sklearn.model_selection import StratifiedGroupKFold

from inference.boxes import Floats
from inference.datasets import DatasetError, LabelledPicture

THUMBNAIL = 24
ALIKE = 0.9  # correlation between the thumbnails' edges

Pictures = Sequence[LabelledPicture]


def near_duplicates(some: Pictures, others: Pictures) -> NDArray[np.intp]:
    """Pairs of indices, one into each. It sees through resizing, compression, exposure and mirroring, not cropping."""
    first, second = (np.stack([_signatures(each.path) for each in side]) for side in (some, others))
    return np.argwhere(np.maximum(first[:, 0] @ second[:, 0].T, first[:, 0] @ second[:, 1].T) >= ALIKE)


def leaks(earlier: Pictures, later: Pictures) -> list[tuple[LabelledPicture, LabelledPicture, str]]:
    """Each picture of the later split that has a relative in the earlier, that relative, and how they are related."""
    scenes = {each.scene: each for each in earlier if each.scene}
    found = {b: (earlier[a], "nearly duplicates") for a, b in near_duplicates(earlier, later).tolist()}
    found |= {b: (scenes[each.scene], "shares a scene with") for b, each in enumerate(later) if each.scene in scenes}
    return [(later[b], *found[b]) for b in sorted(found)]


def groups_of(pictures: Pictures) -> NDArray[np.intp]:
    """A number for each picture. Scenes that share a near-duplicate become one."""
    groups = np.unique([each.scene or str(each.path) for each in pictures], return_inverse=True)[1]
    for a, b in near_duplicates(pictures, pictures):
        if groups[a] != groups[b]:
            groups[groups == groups[b]] = groups[a]
    return groups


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


@cache
def _signatures(path: Path) -> Floats:
    """Of the picture and its mirror image. Edges, because any two skies over ground are alike in brightness."""
    try:
        with Image.open(path) as image:
            image.draft("L", (4 * THUMBNAIL,) * 2)
            grey = np.asarray(image.convert("L").resize((THUMBNAIL,) * 2, Image.Resampling.BOX), np.float32)
    except OSError as error:
        raise DatasetError(f"{path}: {error}") from error
    edges = np.array([np.gradient(view) for view in (grey, grey[:, ::-1])])
    edges -= edges.mean(axis=3, keepdims=True)  # what runs from side to side is a horizon or a border
    edges = (np.sign(edges) * np.sqrt(np.abs(edges))).reshape(2, -1)
    return np.asarray(edges / np.linalg.norm(edges, axis=1, keepdims=True).clip(1e-6), np.float32)
