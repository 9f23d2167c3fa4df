"""Where the site's files are: Django's storage API, and the little more that is asked of a folder and of a bucket.

A stored file never changes, and its name is never used again. That is what lets each machine keep copies.
"""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from datetime import timedelta
from pathlib import Path
from typing import cast

from django.core.files import File
from django.core.files.storage import Storage, default_storage

AT_ONCE = 8  # small files take their time in waiting, for the disk or the network


class StorageUnavailableError(OSError):
    """For now, and through no fault of the file's. One that is really gone raises FileNotFoundError."""


class SiteStorage(Storage, ABC):
    @abstractmethod
    def check(self) -> None:
        """Raises StorageUnavailableError unless it answers."""

    @abstractmethod
    def place_of(self, name: str) -> Path:
        """What `local_path` would return, without fetching anything."""

    @abstractmethod
    def local_path(self, name: str, needed_for: timedelta = timedelta()) -> Path:
        """For a reader that needs a path. It does not exist if the file is missing, and must not be written to."""

    @abstractmethod
    def forget_copy(self, name: str) -> None:
        """So that a damaged copy is fetched again. The stored file stays."""

    @abstractmethod
    def append(self, name: str, offset: int, chunks: Iterable[bytes]) -> int:
        """Adds durably to a file that arrives in stretches, which may overlap. Returns where this one ends."""

    @abstractmethod
    def appended(self, name: str, size: int) -> "AbstractContextManager[File[bytes]]":
        """All the stretches as one file. Raises FileNotFoundError if any is lost."""

    def names_in(self, folder: str) -> Iterator[str]:
        """Of its files, at any depth."""
        folders: list[str] = []
        files: list[str] = []
        with suppress(FileNotFoundError, NotADirectoryError):
            folders, files = self.listdir(folder)
        yield from (f"{folder}/{name}".lstrip("/") for name in sorted(files))
        for name in sorted(set(folders) - {"lost+found"}):
            yield from self.names_in(f"{folder}/{name}".lstrip("/"))

    def local_paths(self, names: Iterable[str], needed_for: timedelta) -> list[Path]:
        with ThreadPoolExecutor(AT_ONCE) as pool:
            return list(pool.map(lambda name: self.local_path(name, needed_for), names))

    def take_in(self, source: Path, folder: str) -> None:
        """Uses up the files in `source`. One whose name is already in `folder` is taken to be the same."""

        def take(path: Path) -> None:
            if not self.exists(name := f"{folder}/{path.name}"):
                with path.open("rb") as file:
                    self.save(name, _Movable(file))

        with ThreadPoolExecutor(AT_ONCE) as pool:
            list(pool.map(take, source.glob("*")))

    def delete_all(self, name: str) -> None:
        """A file, or a folder of them."""
        with ThreadPoolExecutor(AT_ONCE) as pool:
            list(pool.map(self.delete, self.names_in(name)))
        self.delete(name)


class _Movable(File):  # type: ignore[type-arg]
    def temporary_file_path(self) -> str:
        return str(self.name)


storage = cast(SiteStorage, default_storage)


def new_key() -> str:
    """For a stored name. A row's id will not do, since a restore gives ids out again."""
    return secrets.token_hex(8)
