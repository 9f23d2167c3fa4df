"""Whole scenes go to training, validation or testing, and stay there as a dataset grows."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from inference.lab.examples import Example, Split

SHARES = {Split.TRAIN: 0.65, Split.TEST: 0.25, Split.VAL: 0.1}


def dealt(new: Sequence[Example], settled: Sequence[Example] = ()) -> list[Example]:
    """A scene that has a split keeps it. Each other goes where its kind of picture is scarcest."""
    placed = [each for each in (*new, *settled) if each.split]
    split_of = {each.scene: each.split for each in placed}
    counts = Counter((each.split, each.has_fire) for each in placed)
    scenes: dict[str, list[Example]] = defaultdict(list)
    for each in new:
        scenes[each.scene].append(each)
    for scene in sorted(scenes.keys() - split_of.keys(), key=lambda scene: (zlib.crc32(scene.encode()), scene)):
        burns = any(each.has_fire for each in scenes[scene])
        filled = {split: counts[split, burns] / share for split, share in SHARES.items()}
        split_of[scene] = min(filled, key=filled.__getitem__)
        counts.update((split_of[scene], each.has_fire) for each in scenes[scene])
    return [replace(each, split=split_of[each.scene]) for each in new]
