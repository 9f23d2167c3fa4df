"""Examples as the files of a dataset, for export and for training."""

import csv
import io
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import yaml
from PIL import Image

from inference.datasets import CLASSES
from inference.lab.examples import Example, Label, Split, view_of


def write_yolo_archive(examples: Sequence[Example], file: IO[bytes]) -> None:
    """A fire without boxes goes in a folder apart: YOLO would take its empty label for a picture of no fire."""
    index = csv.writer(rows := io.StringIO())
    index.writerow(["file", "scene"])
    scenes: dict[str, int] = {}  # numbered, since a stranger's name for one may be a spreadsheet's formula
    with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
        for each in examples:
            place = f"unboxed/{each.split}/fire" if each.is_unboxed else f"images/{each.split}"
            archive.write(each.path, f"{place}/{each.path.name}")
            index.writerow([f"{place}/{each.path.name}", scenes.setdefault(each.scene, len(scenes) + 1)])
            if not each.is_unboxed:
                archive.writestr(f"labels/{each.split}/{each.path.stem}.txt", "".join(_lines(each.labels)))
        splits = {str(split): f"images/{split}" for split in Split}
        archive.writestr("data.yaml", yaml.safe_dump({**splits, "names": dict(enumerate(CLASSES))}))
        archive.writestr("index.csv", rows.getvalue())


def write_for_training(examples: Sequence[Example], folder: Path, side: int, with_boxes: bool) -> None:
    """In a layout that `read_dataset` takes. Shrunk, because training holds every picture in memory."""
    for each in examples:
        if with_boxes:
            path = folder / "images" / each.split / f"{each.path.stem}.jpg"
            _made(folder / "labels" / each.split / f"{each.path.stem}.txt").write_text("".join(_lines(each.labels)))
        else:
            path = folder / each.split / ("fire" if each.has_fire else "no_fire") / f"{each.path.stem}.jpg"
        with Image.open(view_of(each.path)) as view:
            view.thumbnail((side, side))
            view.save(_made(path), quality=95)


def _lines(labels: Sequence[Label]) -> Iterator[str]:
    for kind, left, top, right, bottom in labels:
        numbers = (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
        yield f"{CLASSES.index(kind)} {' '.join(f'{number:.6f}' for number in numbers)}\n"


def _made(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
