"""Pictures that are nearly the same. Needs nothing from the train extra."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from inference.boxes import Floats
from inference.datasets import DatasetError

THUMBNAIL = 24
ALIKE = 0.9  # correlation between the thumbnails' edges
BLOCK = 1000  # pictures compared with all others at once


def near_duplicates(some: Sequence[Path], others: Sequence[Path]) -> Iterator[tuple[int, int]]:
    """Pairs of indices, one into each. It sees through resizing, compression, exposure and mirroring, not cropping."""
    if not others:
        return
    plain, mirrored = np.stack([_signatures(path) for path in others], axis=1)
    for start in range(0, len(some), BLOCK):
        block = np.stack([_signatures(path)[0] for path in some[start : start + BLOCK]])
        for a, b in np.argwhere(np.maximum(block @ plain.T, block @ mirrored.T) >= ALIKE).tolist():
            yield start + a, b


def joined_scenes(scenes: Sequence[str], paths: Sequence[Path]) -> list[str]:
    """For each picture, the name of its scene, once those that share a near-duplicate have become one."""
    _, first, groups = np.unique(scenes, return_index=True, return_inverse=True)
    for a, b in near_duplicates(paths, paths):
        if groups[a] != groups[b]:
            groups[groups == groups[b]] = groups[a]
    return [scenes[index] for index in first[groups]]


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
