"""A text file for each picture, in `labels` beside `images` or beside the picture itself."""

from pathlib import Path

import yaml

from inference.lab.classes import numbered, printable, usual_meaning
from inference.lab.errors import LabError
from inference.lab.formats.contents import Contents, Mark, Marked, unit_box
from inference.lab.formats.folders import class_folder

NAME_LISTS = ("classes.txt", "obj.names", "classes.names", "_darknet.labels")
NO_LABEL_FILE = "Pictures with no label file"


def read(contents: Contents) -> Marked:
    """Nothing, if no picture has a label file."""
    texts = {str(path).lower(): path for path in contents.ending(".txt")}
    labels = {picture: _label_file(picture, texts) for picture in contents.pictures}
    if not any(labels.values()):
        return {}
    for orphan in sorted(set(texts.values()) - set(labels.values())):
        if "labels" in contents.folders_of(orphan) and orphan.name not in NAME_LISTS:
            contents.note("A label file has no picture", orphan)

    names = _names(contents)
    marked: Marked = {}
    for picture, label in labels.items():
        if not label:
            folder = class_folder(contents, picture)
            # Only a folder that is plainly a class: the archive's own may well be called "fire".
            is_class = usual_meaning(folder) and picture.parent.name == folder and contents.split_of(picture)
            marked[picture] = [Mark(folder if is_class else NO_LABEL_FILE)]
            continue
        try:
            marked[picture] = [_mark(line, names) for line in _lines(label)]
        except ValueError as error:
            contents.note("Left out: its label is wrong", label, str(error))
    return marked


def _label_file(picture: Path, texts: dict[str, Path]) -> Path | None:
    beside = str(picture.with_suffix(".txt")).lower()
    return texts.get("/labels/".join(beside.rsplit("/images/", 1))) or texts.get(beside)


def _lines(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text("utf-8-sig", errors="replace").splitlines() if line.strip()]


def _names(contents: Contents) -> dict[int, str]:
    """Only the names are read from a YAML file, never its paths or its `download` script."""
    found = [names for path in contents.ending(".yaml", ".yml") if (names := _names_in_yaml(path, contents))]
    found = found or [dict(enumerate(_lines(path))) for path in contents.files if path.name in NAME_LISTS]
    if any(names != found[0] for names in found):
        raise LabError("The archive has several lists of classes, and they differ. Import each dataset by itself.")
    return found[0] if found else {}


def _names_in_yaml(path: Path, contents: Contents) -> dict[int, str]:
    try:
        settings = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        contents.note("A YAML file cannot be read, so its class names are not used", path, str(error).split("\n")[0])
        return {}
    names = settings.get("names") if isinstance(settings, dict) else None
    pairs = names.items() if isinstance(names, dict) else enumerate(names if isinstance(names, list) else [])
    return {int(key): str(name) for key, name in pairs if str(key).isdecimal() and isinstance(name, str | int)}


def _mark(line: str, names: dict[int, str]) -> Mark:
    """A box, or the box around a polygon."""
    try:
        index, *numbers = map(float, line.split())
        if not index.is_integer() or index < 0 or (names and int(index) not in names):
            raise ValueError("there is no such class")
        if len(numbers) == 4:
            x, y, width, height = numbers
            numbers = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
        elif len(numbers) < 6 or len(numbers) % 2:
            raise ValueError("a class and four fractions, or a polygon, are expected")
        xs, ys = numbers[::2], numbers[1::2]
        return Mark(
            printable(names.get(int(index), "")) or numbered(int(index)), unit_box(min(xs), min(ys), max(xs), max(ys))
        )
    except ValueError as error:
        raise ValueError(f"in {line[:60]!r}, {error}") from error
