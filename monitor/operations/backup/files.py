"""Copying the data folder out and back. Whatever is in it goes, except stored files and what only a process needs."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from django.conf import settings

from inference.serving.package import sha256_of
from monitor.operations.backup.manifest import BackupError, Contents, holds

SET_ASIDE = "replaced"
LEFT_OUT = (
    *("*.lock", "*.sqlite3", "*.sqlite3-*", "address", "broker", "cache", "exercise.stop"),
    *("lab/scratch", "media", "lost+found", "*/lost+found", "spool", SET_ASIDE),
)


def copy_out(folder: Path, earlier: Path | None) -> Contents:
    """A file that has not changed since the copy in `earlier` becomes a second name of that one."""
    contents = Contents()
    folder.mkdir()
    for name, path in _entries():
        if target := _link_target(path):
            contents.links[name] = target
        elif path.is_dir():
            (folder / name).mkdir()
            contents.folders.append(name)
        else:
            with suppress(FileNotFoundError):  # such as the checkpoint of a job that has ended since it was listed
                contents.files[name] = _copy(path, folder / name, earlier and earlier / name)
    return contents


def in_the_way(contents: Contents) -> list[str]:
    """The files and links here that are not as the backup has them."""
    return [
        name
        for name, path in _entries()
        if (target != contents.links.get(name) if (target := _link_target(path)) else _differs(name, path, contents))
    ]


def set_aside(names: list[str], folder: Path) -> None:
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(settings.DATA_DIR / name, folder / name)
    for _, path in reversed(list(_entries())):
        with suppress(OSError):  # all but empty folders, whose names a new model or dataset may need
            path.rmdir()


def copy_in(contents: Contents, folder: Path) -> None:
    """Once nothing is in the way, so that whatever is here already is right."""
    for name in contents.folders:
        (settings.DATA_DIR / name).mkdir(exist_ok=True)
    for name in contents.files:
        if not (path := settings.DATA_DIR / name).exists():
            shutil.copyfile(folder / name, path)
            path.chmod(0o600)
    for name, target in contents.links.items():
        if not (path := settings.DATA_DIR / name).is_symlink():
            path.symlink_to(os.path.relpath(settings.DATA_DIR / target, path.parent))


def _entries(within: str = "") -> Iterator[tuple[str, Path]]:
    """Each folder before what it holds. A link that leads elsewhere, as to a larger disk, is followed."""
    children = []
    with suppress(FileNotFoundError):
        children = sorted(Path(settings.DATA_DIR, within).iterdir())
    for path in children:
        name = f"{within}{path.name}"
        if not any(fnmatch(name, pattern) for pattern in LEFT_OUT):
            yield name, path
            if path.is_dir() and not _link_target(path):
                yield from _entries(f"{name}/")


def _link_target(path: Path) -> str | None:
    if not path.is_symlink():
        return None
    target = Path(os.path.relpath(path.parent / path.readlink(), settings.DATA_DIR))
    if ".." not in target.parts:
        return str(target)
    if not path.exists():
        raise BackupError(f"{path} leads to {path.readlink()}, which is not there. Is its disk mounted?")
    return None


def _differs(name: str, path: Path, contents: Contents) -> bool:
    return path.is_file() and not (name in contents.files and holds(path, contents.files[name]))


def _copy(source: Path, copy: Path, earlier: Path | None) -> str:
    if earlier and holds(earlier, digest := sha256_of(source)):
        copy.hardlink_to(earlier)
        return digest
    return sha256_of(shutil.copyfile(source, copy))
