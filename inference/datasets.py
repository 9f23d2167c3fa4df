"""Labelled pictures on disk: YOLO layout (images/ and labels/), or a `fire` and a `no_fire` folder."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from inference.boxes import Boxes, Pixels
from inference.media.errors import UnreadableMedia
from inference.media.frame import Modality
from inference.media.names import STILL_SUFFIXES
from inference.media.still import open_still

CLASSES = ("fire", "smoke")
FIRE, SMOKE = range(2)


class DatasetError(Exception):
    pass


@dataclass(frozen=True)
class LabelledPicture:
    path: Path
    has_fire: bool
    unit_boxes: Boxes | None
    """In fractions of the picture's size. None where the picture shows fire but nobody said where."""
    scene: str = ""
    """Pictures of one flight or place share it, and must not be split between training and testing."""

    @property
    def source(self) -> str:
        """The set it came from: `fog` for `fog_012.jpg`."""
        return self.path.stem.rpartition("_")[0] or self.path.parent.name

    def pixels(self) -> Pixels:
        """Upright and at full size, decoded as the pipeline would."""
        try:
            return open_still(self.path, modality=Modality.RGB).full()
        except UnreadableMedia as error:
            raise DatasetError(f"{self.path}: {error}") from error


def read_dataset(folder: Path, split: str = "") -> list[LabelledPicture]:
    if (folder / "images" / split).is_dir():
        if not (labels := folder / "labels" / split).is_dir():
            raise DatasetError(f"{labels} is missing, so every picture would count as having no fire.")
        pictures = [_with_yolo_label(path, folder) for path in _pictures_in(folder / "images" / split)]
    else:
        pictures = [LabelledPicture(path, True, None) for path in _pictures_in(folder / split / "fire")]
        pictures += [LabelledPicture(path, False, Boxes()) for path in _pictures_in(folder / split / "no_fire")]
    if not pictures:
        raise DatasetError(
            f"No labelled pictures in {folder}: expected {Path('images', split)} with YOLO labels, "
            f"or {Path(split, 'fire')} and {Path(split, 'no_fire')}."
        )
    scenes = _scenes_in(folder)
    return [replace(each, scene=scenes[each.path]) if each.path in scenes else each for each in pictures]


def scene_rows(index: Path) -> list[tuple[str, str]]:
    """The columns `file` and `scene` of an `index.csv`."""
    text = index.read_text("utf-8-sig", errors="replace")
    rows = csv.DictReader(text.splitlines(), restval="", delimiter=max(",;\t", key=text.partition("\n")[0].count))
    rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or ()]
    cells = ((row.get("file", "").strip().replace("\\", "/"), row.get("scene", "").strip()) for row in rows)
    return [pair for pair in cells if all(pair)]


def _scenes_in(folder: Path) -> dict[Path, str]:
    if not (index := folder / "index.csv").is_file():
        return {}
    try:
        return {folder / file: scene for file, scene in scene_rows(index)}
    except csv.Error as error:
        raise DatasetError(f"{index}: {error}") from error


def _pictures_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix.lower() in STILL_SUFFIXES)


def _with_yolo_label(path: Path, folder: Path) -> LabelledPicture:
    label = folder / "labels" / path.relative_to(folder / "images").with_suffix(".txt")
    lines = label.read_text("utf-8-sig", errors="replace").splitlines() if label.exists() else []
    rows = np.array([_yolo_row(line, label) for line in lines if line.strip()], np.float32).reshape(-1, 5)
    centres, halves = rows[:, 1:3], rows[:, 3:] / 2
    xyxy = np.hstack([centres - halves, centres + halves]).clip(0, 1)
    return LabelledPicture(
        path, len(rows) > 0, Boxes(xyxy, rows[:, 0].astype(np.int64), np.ones(len(rows), np.float32))
    )


def _yolo_row(line: str, label: Path) -> list[float]:
    try:
        class_index, *box = map(float, line.split())
    except ValueError:
        class_index, box = -1, []
    if class_index not in (FIRE, SMOKE) or len(box) != 4 or not all(0 <= value <= 1.01 for value in box):
        raise DatasetError(f"{label}: {line.strip()!r} is not 0 (fire) or 1 (smoke) followed by four fractions.")
    return [class_index, *box]
