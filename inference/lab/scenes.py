"""Which pictures of an archive belong together. Published splits often put one scene on both sides."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from inference.datasets import LabelledPicture
from inference.lab.classes import printable
from inference.lab.errors import NEEDS_EXTRA, has_train_extra
from inference.lab.examples import Example, Split, view_of
from inference.lab.formats.contents import Contents

ROBOFLOW_COPY = re.compile(r"(.+)\.rf\.[0-9a-zA-Z]+")  # each augmented copy gets a hash after the original's name
BLOCK = 2000  # pictures compared with all others at once


def in_scenes(examples: list[Example], contents: Contents) -> list[Example]:
    """The archive's splits stand if it has all three, but for a scene that lies in several, which is trained on."""
    stated = _stated_scenes(contents)
    names = [printable(stated.get(each.name, "")) or _original_of(each.name) for each in examples]
    _, first, groups = np.unique(names, return_index=True, return_inverse=True)
    for a, b in _near_duplicates(examples, contents):
        if groups[a] != groups[b]:
            groups[groups == groups[b]] = groups[a]

    splits = defaultdict(set)
    for each, group in zip(examples, groups, strict=True):
        splits[group].add(each.split)
    is_split = {each.split for each in examples} == set(Split)
    placed = []
    for each, group in zip(examples, groups, strict=True):
        split = "" if not is_split else each.split if len(splits[group]) == 1 else Split.TRAIN
        if is_split and split != each.split:
            contents.problems["Moved to training, because its scene is also in another split"].append(each.name)
        placed.append(replace(each, scene=names[first[group]], split=split))
    return placed


def _original_of(name: str) -> str:
    copy = ROBOFLOW_COPY.fullmatch(PurePosixPath(name).stem)
    return copy[1] if copy else name


def _stated_scenes(contents: Contents) -> dict[str, str]:
    stated: dict[str, str] = {}
    for index in (path for path in contents.files if path.name == "index.csv"):
        rows = csv.DictReader(index.read_text("utf-8-sig", errors="replace").splitlines())
        folder = PurePosixPath(contents.name_of(index)).parent
        if not (
            scenes := {str(folder / row["file"]): row["scene"] for row in rows if row.get("file") and row.get("scene")}
        ):
            contents.note("Scenes are not read from it: it needs the columns file and scene, with commas", index)
        stated |= scenes
    return stated


def _near_duplicates(examples: list[Example], contents: Contents) -> Iterator[tuple[int, int]]:
    if not has_train_extra():
        contents.problems["Pictures that are nearly the same may be in different splits"].append(
            f"Finding them {NEEDS_EXTRA}"
        )
        return
    from inference.training.folds import near_duplicates

    pictures = [LabelledPicture(view_of(each.path), each.has_fire, None) for each in examples]
    for start in range(0, len(pictures), BLOCK):
        yield from ((start + a, b) for a, b in near_duplicates(pictures[start : start + BLOCK], pictures).tolist())
