"""Copying the stored files out and back. A backup is the same whether they were in a folder or in a bucket."""

import hashlib
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from django.core.files import File

from inference.serving.package import sha256_of
from monitor.operations.backup.manifest import holds
from monitor.system.storage import storage
from monitor.transfer.models import TRANSFERS

CHUNK_BYTES = 32 << 20

Digests = Mapping[str, str]


def copy_out(folder: Path, earlier: Path | None) -> dict[str, str]:
    """Without unfinished transfers, which their senders still have."""
    digests = {}
    for name in _names():
        if not name.startswith(f"{TRANSFERS}/"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):  # such as a dataset that has been deleted since it was listed
                digests[name] = _copy(name, folder / name, earlier and earlier / name)
    return digests


def in_the_way(digests: Digests) -> list[str]:
    return [name for name in _names() if name not in digests or _digest_of(name) != digests[name]]


def lacking(digests: Digests) -> set[str]:
    return digests.keys() - set(_names())


def set_aside(names: list[str], folder: Path) -> None:
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(storage.local_path(name), folder / name)
        storage.delete(name)


def copy_in(digests: Digests, folder: Path) -> None:
    """Once nothing is in the way, so that whatever is there already is right."""
    for name in sorted(lacking(digests)):
        with (folder / name).open("rb") as file:
            storage.save(name, File(file))


def _names() -> Iterator[str]:
    storage.check()
    return storage.names_in("")


def _copy(name: str, copy: Path, earlier: Path | None) -> str:
    if earlier and earlier.exists() and holds(earlier, digest := _digest_of(name)):
        copy.hardlink_to(earlier)
        return digest
    with storage.open(name) as source, copy.open("wb") as target:
        shutil.copyfileobj(source, target, CHUNK_BYTES)
    return sha256_of(copy)


def _digest_of(name: str) -> str:
    digest = hashlib.sha256()
    with storage.open(name) as file:
        for chunk in file.chunks(CHUNK_BYTES):
            digest.update(chunk)
    return digest.hexdigest()
