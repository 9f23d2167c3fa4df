"""An unpacked archive, and what was found wrong with it."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from inference.lab.classes import printable
from inference.lab.examples import Split
from inference.media.names import STILL_SUFFIXES

SPLIT_NAMES = {Split.TRAIN: "train(ing)?", Split.VAL: "val(id(ation)?)?", Split.TEST: "test(ing)?"}
OTHER_PICTURES = {".bmp", ".gif", ".heic", ".avif", ".jfif"}
SLACK = 0.05  # of the picture, by which a box may overhang it

UnitBox = tuple[float, float, float, float]


@dataclass(frozen=True)
class Mark:
    """A class, and where it is if that is said."""

    name: str
    box: UnitBox | None = None


Marked = dict[Path, list[Mark]]


class Contents:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.files = sorted(path for path in root.rglob("*") if path.is_file())
        self.pictures = self.ending(*STILL_SUFFIXES, *OTHER_PICTURES)
        self.problems: dict[str, list[str]] = defaultdict(list)

    @cached_property
    def around_pictures(self) -> Path:
        """The innermost folder that holds them all."""
        return Path(os.path.commonpath([path.parent for path in self.pictures]))

    def ending(self, *suffixes: str) -> list[Path]:
        return [path for path in self.files if path.suffix.lower() in suffixes]

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix().encode(errors="replace").decode()

    def note(self, problem: str, path: Path, detail: str = "") -> None:
        self.problems[problem].append(f"{self.name_of(path)}: {printable(detail)}" if detail else self.name_of(path))

    def folders_of(self, path: Path) -> list[str]:
        """Innermost first."""
        return self.name_of(path).split("/")[-2::-1]

    def split_of(self, path: Path) -> str:
        return next(filter(None, map(split_named, self.folders_of(path))), "")


def split_named(folder: str) -> str:
    pattern = r"({})([ _-]?(set|data|dataset|\d+))?"
    return next((str(s) for s, name in SPLIT_NAMES.items() if re.fullmatch(pattern.format(name), folder.lower())), "")


def unit_box(left: float, top: float, right: float, bottom: float) -> UnitBox:
    if not all(-SLACK <= edge <= 1 + SLACK for edge in (left, top, right, bottom)):
        raise ValueError("the box is outside the picture")
    left, top, right, bottom = (min(max(edge, 0), 1) for edge in (left, top, right, bottom))
    if left >= right or top >= bottom:
        raise ValueError("the box has no area")
    return left, top, right, bottom
