"""Which pictures of an archive belong together. Published splits often put one scene on both sides."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import PurePosixPath

from inference.datasets import scene_rows
from inference.lab.classes import printable
from inference.lab.examples import Example, Split, view_of
from inference.lab.formats.contents import Contents
from inference.training.duplicates import joined_scenes

ROBOFLOW_COPY = re.compile(r"(.+)\.rf\.[0-9a-zA-Z]+")  # each augmented copy gets a hash after the original's name


def in_scenes(examples: list[Example], contents: Contents) -> list[Example]:
    """The archive's splits stand if it has all three, but for a scene that lies in several, which is trained on."""
    stated = _stated_scenes(contents)
    names = [printable(stated.get(each.name, "")) or _original_of(each.name) for each in examples]
    scenes = joined_scenes(names, [view_of(each.path) for each in examples])

    splits = defaultdict(set)
    for each, scene in zip(examples, scenes, strict=True):
        splits[scene].add(each.split)
    is_split = {each.split for each in examples} == set(Split)
    placed = []
    for each, scene in zip(examples, scenes, strict=True):
        split = "" if not is_split else each.split if len(splits[scene]) == 1 else Split.TRAIN
        if is_split and split != each.split:
            contents.problems["Moved to training, because its scene is also in another split"].append(each.name)
        placed.append(replace(each, scene=scene, split=split))
    return placed


def _original_of(name: str) -> str:
    copy = ROBOFLOW_COPY.fullmatch(PurePosixPath(name).stem)
    return copy[1] if copy else name


def _stated_scenes(contents: Contents) -> dict[str, str]:
    stated: dict[str, str] = {}
    pictures = set(map(contents.name_of, contents.pictures))
    for index in (path for path in contents.files if path.name.lower() == "index.csv"):
        folder = PurePosixPath(contents.name_of(index)).parent
        scenes = {str(folder / file): scene for file, scene in scene_rows(index)}
        if not scenes:
            contents.note("Scenes are not read from it: its first row must name the columns file and scene", index)
        for name in sorted(scenes.keys() - pictures):
            contents.note("A scene is given for a picture that is not there", index, name)
        stated |= scenes
    return stated
