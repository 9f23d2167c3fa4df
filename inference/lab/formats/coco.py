"""JSON files that list pictures, categories and annotations: one in each split's folder, or all in one folder."""

import json
from collections import defaultdict
from pathlib import Path, PureWindowsPath

from pydantic import BaseModel, PositiveFloat, ValidationError

from inference.lab.classes import printable
from inference.lab.errors import LabError
from inference.lab.formats.contents import Contents, Mark, Marked, unit_box


class Listed(BaseModel):
    id: int | str
    file_name: str
    width: PositiveFloat
    height: PositiveFloat


class Category(BaseModel):
    id: int | str
    name: str


class Annotation(BaseModel):
    image_id: int | str
    category_id: int | str
    bbox: list[float] = []


class Listing(BaseModel):
    images: list[Listed]
    categories: list[Category]
    annotations: list[Annotation]


def read(contents: Contents) -> Marked:
    """Nothing, if there is no such file."""
    by_name = defaultdict(list)
    for picture in contents.pictures:
        by_name[picture.name].append(picture)
    marked: Marked = {}
    listed: set[Path] = set()
    for path in contents.ending(".json"):
        if not (listing := _listing(path, contents)):
            continue
        names = {str(category.id): printable(category.name) for category in listing.categories}
        annotations = defaultdict(list)
        for annotation in listing.annotations:
            annotations[str(annotation.image_id)].append(annotation)
        # Its picture would otherwise be taken to show no fire.
        if stray := annotations.keys() - {str(image.id) for image in listing.images}:
            contents.note("Annotations name pictures that are not listed", path, ", ".join(sorted(stray)[:10]))
        for image in listing.images:
            if not (found := _find(image, path, by_name[PureWindowsPath(image.file_name).name], contents)):
                contents.note("A listed picture is missing, or several have its name", path, image.file_name)
                continue
            listed.add(found)
            if stray and not annotations[str(image.id)]:
                contents.note("Left out: it has no annotation, and a stray one may be its own", found)
                continue
            try:
                marks = [_mark(each, image, names) for each in annotations[str(image.id)]]
                marked[found] = marked.get(found, []) + marks
            except ValueError as error:
                contents.note("Left out: its label is wrong", found, str(error))
    for picture in contents.pictures if listed else ():
        if picture not in listed:
            contents.note("Left out: not in any annotation file", picture)
    return marked


def _listing(path: Path, contents: Contents) -> Listing | None:
    try:
        data = json.loads(path.read_bytes())
    except ValueError as error:
        raise LabError(f"{contents.name_of(path)} is not valid JSON: {error}") from error
    try:
        return Listing.model_validate(data) if isinstance(data, dict) and "annotations" in data else None
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise LabError(f"{contents.name_of(path)} is not COCO. At {place}: {first['msg']}.") from error


def _find(image: Listed, listing: Path, namesakes: list[Path], contents: Contents) -> Path | None:
    """Where names repeat: the one at the stated path, or in the split that the annotation file is named for."""
    stated = PureWindowsPath(image.file_name).as_posix()
    for fitting in (
        [path for path in namesakes if path == listing.parent / stated],
        [path for path in namesakes if path.as_posix().endswith(f"/{stated}")],
        [path for path in namesakes if (split := contents.split_of(path)) and split in listing.stem.lower()],
        namesakes,
    ):
        if len(fitting) == 1:
            return fitting[0]
    return None


def _mark(annotation: Annotation, image: Listed, names: dict[str, str]) -> Mark:
    if not (name := names.get(str(annotation.category_id))):
        raise ValueError(f"there is no category {annotation.category_id}")
    if len(annotation.bbox) != 4:
        raise ValueError("its bbox is not four numbers")
    x, y, width, height = annotation.bbox
    return Mark(
        name, unit_box(x / image.width, y / image.height, (x + width) / image.width, (y + height) / image.height)
    )
