"""This machine's copies of stored files. A copy's modification time says until when it is needed."""

import hashlib
import math
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.core.files import File
from django.utils._os import safe_join
from filelock import FileLock

from monitor.system.storage import StorageUnavailableError

GRACE_S = 600  # for whoever was given a path to read it
CHUNK_BYTES = 32 << 20
SWEEP_AFTER_BYTES = 64 << 20  # a sweep lists every copy, which is too slow to do for each picture of a dataset
SPARE_BYTES = 2 * 10**9


class Copies:
    def __init__(self, root: Path, most_bytes: int) -> None:
        self._root, self._most_bytes = root, most_bytes
        self._unswept_bytes = math.inf

    def place_of(self, name: str) -> Path:
        return Path(safe_join(self._root, "files", name))

    def fetch(self, name: str, opened: "Callable[[str], File[bytes]]", needed_for: timedelta) -> Path:
        path = self.place_of(name)
        try:
            if not _renew(path, needed_for):
                (arriving := self._root / "arriving").mkdir(parents=True, exist_ok=True)
                with FileLock(arriving / hashlib.sha256(name.encode()).hexdigest()):
                    if not path.exists():
                        self._download(opened(name), arriving, path)
                _renew(path, needed_for)
        except FileNotFoundError:
            pass
        except StorageUnavailableError:
            raise
        except OSError as error:
            raise StorageUnavailableError(f"No copy of {name} can be kept in {self._root}: {error}") from error
        return path

    def _download(self, file: "File[bytes]", arriving: Path, path: Path) -> None:
        self._unswept_bytes += file.size
        if self._unswept_bytes > SWEEP_AFTER_BYTES:
            self._unswept_bytes = 0
            self._make_room(file.size)
        with NamedTemporaryFile(dir=arriving, delete=False) as copy:
            try:
                shutil.copyfileobj(file, copy, CHUNK_BYTES)
                copy.flush()
                os.fsync(copy.fileno())  # or a power cut could leave a short file that is trusted for ever
                path.parent.mkdir(parents=True, exist_ok=True)
                Path(copy.name).replace(path)
            finally:
                Path(copy.name).unlink(missing_ok=True)

    def _make_room(self, size: int) -> None:
        """Copies that are in use stay, even above the limit."""
        copies = []
        for path in self._root.rglob("*"):
            with suppress(FileNotFoundError):
                if path.is_file():
                    copies.append(((status := path.stat()).st_mtime, status.st_size, path))
        held, free = sum(each[1] for each in copies), shutil.disk_usage(self._root).free
        excess = size + max(held - self._most_bytes, SPARE_BYTES - free)
        for _, held, path in sorted(copies):
            with suppress(FileNotFoundError):
                if (excess > 0 or not held) and path.stat().st_mtime < time.time() - GRACE_S:
                    path.unlink()
                    excess -= held


def _renew(path: Path, needed_for: timedelta) -> bool:
    try:
        until = max(path.stat().st_mtime, time.time() + needed_for.total_seconds())
        os.utime(path, (until, until))
    except FileNotFoundError:
        return False
    return True
