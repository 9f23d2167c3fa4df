"""A folder for each class, inside or around the folders of the splits."""

from pathlib import Path

from inference.lab.classes import usual_meaning
from inference.lab.formats.contents import Contents, Mark, Marked, split_named


def read(contents: Contents) -> Marked:
    marked: Marked = {}
    for picture in contents.pictures:
        if name := _class_of(contents, picture):
            marked[picture] = [Mark(name)]
        else:
            contents.note("Left out: in no class's folder", picture)
    return marked


def class_folder(contents: Contents, picture: Path) -> str:
    return next((name for name in contents.folders_of(picture) if not split_named(name) and name != "images"), "")


def _class_of(contents: Contents, picture: Path) -> str:
    """`fire/night` is not `no_fire/night`. A folder around all the pictures says nothing, though it be called fire."""
    name = class_folder(contents, picture)
    around = picture.parent.relative_to(contents.around_pictures).parts
    others = [folder for folder in around if usual_meaning(folder) not in ("", usual_meaning(name))]
    return "/".join([*others, name])
