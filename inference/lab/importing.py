"""An archive becomes examples. A picture whose label is in doubt is left out and reported, never taken as clear."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from inference.datasets import CLASSES
from inference.lab.archive import unpack
from inference.lab.classes import Meaning, meanings_of
from inference.lab.errors import LabError
from inference.lab.examples import Example, Label, keep
from inference.lab.formats import coco, folders, yolo
from inference.lab.formats.contents import Contents, Mark, Marked
from inference.lab.orders import Import, Imported, Keep, Report, Step
from inference.lab.scenes import in_scenes
from inference.lab.splits import dealt
from inference.media.errors import UnreadableMedia
from inference.media.frame import Modality

MOST_CLASSES = 100


def import_archive(order: Import, report: Report) -> Imported:
    with TemporaryDirectory() as scratch:
        report(Step("Unpacking", 0))
        unpack(order.archive, Path(scratch))
        contents = Contents(Path(scratch))
        layout, marked = _read(contents)
        names = sorted({mark.name for marks in marked.values() for mark in marks})
        if len(names) > MOST_CLASSES:
            raise LabError(f"Read as {layout}, the archive has {len(names)} classes, which cannot be right.")
        meanings = meanings_of(names, order.meanings)

        kept: dict[str, Example] = {}
        for done, (picture, marks) in enumerate(marked.items()):
            report(Step("Reading pictures", 0.1 + 0.8 * done / len(marked)))
            if example := _example(picture, marks, meanings, contents, order):
                _add(example, kept, contents)
        if not kept:
            problems = "; ".join(f"{problem} ({files[0]})" for problem, files in contents.problems.items())
            raise LabError(f"No picture in the archive can be used. {problems}")
        report(Step("Finding scenes", 0.9))
        examples = in_scenes(list(kept.values()), contents)
        return Imported(layout, dealt(examples), dict(contents.problems))


def keep_all(order: Keep, report: Report) -> list[Path | None]:
    paths: list[Path | None] = []
    for each in order.examples:
        report(Step("Copying pictures", len(paths) / len(order.examples)))
        try:
            paths.append(keep(each.path.read_bytes(), each.path.name, each.modality, order.folder))
        except (UnreadableMedia, FileNotFoundError):
            paths.append(None)
    return paths


def _read(contents: Contents) -> tuple[str, Marked]:
    if not contents.pictures:
        inner = " It holds other archives: import each of those." if contents.ending(".zip", ".tar", ".gz") else ""
        raise LabError(f"The archive holds no pictures.{inner}")
    for layout, reader in (("COCO", coco), ("YOLO", yolo)):
        if (marked := reader.read(contents)) or contents.problems:
            return layout, marked
    if contents.ending(".xml") or any(path.name.startswith("_") for path in contents.ending(".csv", ".txt", ".json")):
        raise LabError("The archive's labels are in a format that is not read. Export it as YOLO or COCO.")
    return "class folders", folders.read(contents)


def _example(
    picture: Path, marks: list[Mark], meanings: Mapping[str, str], contents: Contents, order: Import
) -> Example | None:
    if any(meanings[mark.name] == Meaning.LEAVE_OUT for mark in marks):
        contents.note("Left out, as you chose", picture)
        return None
    try:
        path = keep(picture.read_bytes(), picture.name, order.modality, order.folder)
    except UnreadableMedia as error:
        contents.note("Left out: cannot be read", picture, str(error))
        return None
    burning = [mark for mark in marks if meanings[mark.name] in CLASSES]
    is_thermal = order.modality == Modality.THERMAL  # where there is only heat to see
    labels = tuple(Label("fire" if is_thermal else meanings[each.name], *each.box) for each in burning if each.box)
    split, name = contents.split_of(picture), contents.name_of(picture)
    return Example(path, order.modality, bool(burning), tuple(dict.fromkeys(labels)), split=split, name=name)


def _add(example: Example, kept: dict[str, Example], contents: Contents) -> None:
    """Of two copies of one picture, the one that says fire is believed."""
    first = kept.setdefault(example.path.stem, example)
    if first is example:
        return
    agree = first.has_fire == example.has_fire
    problem = "A copy of another picture, kept once" if agree else "Labelled both as fire and as none, kept as fire"
    contents.problems[problem].append(f"{example.name} and {first.name}")
    if example.has_fire and not agree:
        kept[example.path.stem] = replace(example, split=first.split)
