"""A folder for each class, inside or around the folders of the splits."""

from pathlib import Path

from inference.lab.formats.contents import Contents, Mark, Marked, split_named


def read(contents: Contents) -> Marked:
    marked: Marked = {}
    for picture in contents.pictures:
        if name := class_folder(contents, picture):
            marked[picture] = [Mark(name)]
        else:
            contents.note("Left out: in no class's folder", picture)
    return marked


def class_folder(contents: Contents, picture: Path) -> str:
    return next((name for name in contents.folders_of(picture) if not split_named(name) and name != "images"), "")
