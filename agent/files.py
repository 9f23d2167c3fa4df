"""The pilot's files, which are only ever read."""

import os
import re
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from agent.errors import UnreadableError
from inference.media.names import SIDECAR_SUFFIXES


@dataclass(frozen=True)
class File:
    """One version of a file."""

    path: Path
    size: int
    modified_ns: int

    @classmethod
    def at(cls, path: Path) -> "File":
        try:
            status = path.stat()
        except OSError as error:
            raise _unreadable("file", error) from error
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("It is not an ordinary file.")
        return cls(path, status.st_size, status.st_mtime_ns)

    @property
    def modified(self) -> float:
        return self.modified_ns / 1e9

    def read(self, start: int = 0, length: int = -1) -> bytes:
        try:
            with self.path.open("rb") as file:
                file.seek(start)
                data = file.read(length)
        except OSError as error:
            raise _unreadable("file", error) from error
        if File.at(self.path) != self:
            raise UnreadableError("The file changed while it was being sent.")
        return data

    def check(self) -> None:
        """That it can be opened, and is still this version."""
        self.read(0, 0)


def files_under(folder: Path, on_unreadable: Callable[[Path, str], None]) -> Iterator[File]:
    """Follows links, and visits each folder once."""
    visited = {folder.resolve()}

    def unlisted(error: OSError) -> None:
        on_unreadable(Path(error.filename), str(_unreadable("folder", error)))

    for parent, subfolders, names in os.walk(folder, onerror=unlisted, followlinks=True):
        targets = {Path(parent, name).resolve(): name for name in sorted(subfolders, reverse=True)}
        subfolders[:] = sorted(name for target, name in targets.items() if target not in visited)
        visited.update(targets)
        for name in sorted(names):
            try:
                yield File.at(Path(parent, name))
            except UnreadableError as error:
                on_unreadable(Path(parent, name), str(error))


def sidecar_of(video: Path) -> File | None:
    """Its telemetry: an SRT, or failing that a flight log, with the same stem."""
    for suffix in (case for lower in SIDECAR_SUFFIXES for case in (lower.upper(), lower)):
        try:
            return File.at(video.with_suffix(suffix))
        except UnreadableError:
            continue
    return None


def as_text(name: str) -> str:
    """A name that JSON and a database can hold: bytes that are not UTF-8 become %XX."""
    return re.sub("[\udc80-\udcff]", lambda match: f"%{ord(match[0]) - 0xDC00:02X}", name)


def _unreadable(what: str, error: OSError) -> UnreadableError:
    return UnreadableError(f"The {what} cannot be read: {error.strerror}.")
