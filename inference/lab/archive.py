"""Unpacks a stranger's ZIP or tar archive: only plain files, only inside the folder, and only so much."""

import gzip
import lzma
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, Self

from inference.lab.errors import LabError

MOST_ENTRIES = 500_000
LONGEST_HEADER = 65_536
MOST_GROWTH = 30  # pictures and weights hardly compress
ALWAYS_ALLOWED_BYTES = 50 * 10**6
KEPT_FREE_BYTES = 10**9  # a full disk would turn the drones' uploads away
DAMAGED = (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError)


@dataclass(frozen=True)
class Member:
    name: str
    size: int
    """Both libraries stop reading at the size that is declared."""
    is_folder: bool
    is_file: bool
    open: Callable[[], IO[bytes] | None]


class _BriefHeader(tarfile.TarInfo):
    """tarfile reads a long name, or a list of attributes, whole and before any member is seen."""

    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> Self:
        header = super().frombuf(buf, encoding, errors)
        if header.type in b"LKxgX" and header.size > LONGEST_HEADER:
            raise LabError("The archive expands to far more than its own size, in a file's name or attributes.")
        return header


def unpack(archive: Path, folder: Path) -> None:
    most_bytes = max(MOST_GROWTH * archive.stat().st_size, ALWAYS_ALLOWED_BYTES)
    room = (shutil.disk_usage(folder).free - KEPT_FREE_BYTES) // 3  # it is copied into the lab, each with a view
    total = 0
    try:
        for count, member in enumerate(_zip(archive) if _is_zip(archive) else _tar(archive), 1):
            total += member.size
            if total > most_bytes:
                raise LabError(f"The archive expands to over {most_bytes / 1e6:.0f} MB, far more than its own size.")
            if total > room:
                raise LabError("The server's disk has too little room for what is in the archive.")
            if count > MOST_ENTRIES:
                raise LabError(f"The archive holds over {MOST_ENTRIES:,} files.")
            _write(member, folder)
    except DAMAGED as error:
        raise LabError("The file is not a ZIP or tar archive, or it is damaged.") from error


def _write(member: Member, folder: Path) -> None:
    path = PureWindowsPath(member.name)  # which takes either kind of slash, and knows drive letters
    if path.anchor or ".." in path.parts:
        raise LabError(f"The archive would write outside its folder, to {member.name}.")
    if not member.is_file and not member.is_folder:
        raise LabError(f"The archive holds a link or a device, {member.name}, which could lead outside its folder.")
    if member.is_folder or any(part.startswith((".", "__MACOSX")) for part in path.parts):
        return
    target = folder.joinpath(*path.parts)
    target.parent.mkdir(parents=True, exist_ok=True)
    if source := member.open():
        with source, target.open("wb") as file:
            shutil.copyfileobj(source, file)


def _is_zip(archive: Path) -> bool:
    """zipfile looks near the end, and so takes a tar for the last ZIP or spreadsheet in it."""
    with archive.open("rb") as file:
        return file.read(4) in (b"PK\3\4", b"PK\5\6")


def _zip(archive: Path) -> Iterator[Member]:
    with zipfile.ZipFile(archive) as opened:
        for each in opened.infolist():
            # zipfile does not limit how far one read expands under the other methods.
            if each.flag_bits & 1 or each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise LabError("The archive is encrypted, or compressed in an unusual way. Make a plain ZIP of it.")
            is_folder, is_link = each.filename.endswith(("/", "\\")), stat.S_ISLNK(each.external_attr >> 16)
            yield Member(each.filename, each.file_size, is_folder, not is_link, partial(opened.open, each))


def _tar(archive: Path) -> Iterator[Member]:
    with tarfile.open(archive, tarinfo=_BriefHeader) as opened:
        for each in opened:
            yield Member(each.name, each.size, each.isdir(), each.isfile(), partial(opened.extractfile, each))
