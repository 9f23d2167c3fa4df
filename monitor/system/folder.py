"""Files in the data folder."""

import fcntl
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from monitor.system.storage import SiteStorage, StorageUnavailableError, new_key


class FolderStorage(FileSystemStorage, SiteStorage):
    """Returns only once the file would survive a power cut, since a drone deletes what we have accepted."""

    def __str__(self) -> str:
        return str(self.location)

    def _save(self, name: str, content: Any) -> str:
        stored: str = super()._save(name, content)  # type: ignore[misc]
        _sync(path := self.place_of(stored))
        _sync(path.parent)
        return stored

    def check(self) -> None:
        if (root := Path(self.location)).is_symlink() and not root.exists():
            raise StorageUnavailableError(
                f"{root} leads to {root.readlink()}, which is not there. Is its disk mounted?"
            )

    def path(self, name: str) -> str:
        self.check()  # or while a disk is unmounted, every file on it would be taken for lost
        return super().path(name)

    def place_of(self, name: str) -> Path:
        return Path(self.path(name))

    def local_path(self, name: str, needed_for: timedelta = timedelta()) -> Path:
        return self.place_of(name)

    def forget_copy(self, name: str) -> None:
        """There are none."""

    def append(self, name: str, offset: int, chunks: Iterable[bytes]) -> int:
        """A byte is written once, so a request that lingers cannot change a file that has been accepted."""
        path, is_first = self.place_of(name), not offset
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab" if is_first else "r+b") as file:
            for chunk in chunks:
                fcntl.flock(file, fcntl.LOCK_EX)
                if (size := file.seek(0, os.SEEK_END)) < offset:
                    raise FileNotFoundError(name)
                file.write(chunk[size - offset :])
                file.flush()
                fcntl.flock(file, fcntl.LOCK_UN)
                offset += len(chunk)
            os.fsync(file.fileno())
        if is_first:
            _sync(path.parent)
        return offset

    @contextmanager
    def appended(self, name: str, size: int) -> "Iterator[File[bytes]]":
        with self.place_of(name).open("rb") as file:
            if (whole := _Linkable(file, self.place_of(f"{name}.{new_key()}"))).size != size:
                raise FileNotFoundError(name)
            try:
                yield whole
            finally:
                whole.second.unlink(missing_ok=True)


class _Linkable(File):  # type: ignore[type-arg]
    def __init__(self, file: Any, second: Path) -> None:
        super().__init__(file)
        self._first, self.second = Path(file.name), second

    def temporary_file_path(self) -> str:
        """Saving moves this second name in place of copying, and the first stays until the upload is committed."""
        self.second.unlink(missing_ok=True)
        try:
            self.second.hardlink_to(self._first)
        except PermissionError:  # exFAT has no links
            shutil.copyfile(self._first, self.second)
        return str(self.second)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
