"""What to do with each file of a card, from its name and size alone. Whatever is not known to be junk is sent."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from inference.media.names import PREVIEW_SUFFIXES, SIDECAR_SUFFIXES, STILL_SUFFIXES, THUMBNAIL_SUFFIXES, VIDEO_SUFFIXES
from monitor.ingest.limits import TooLargeError, check_size
from monitor.ingest.models import Kind
from monitor.transfer.models import CardFile

COPIES = PREVIEW_SUFFIXES | {".dng"}
SIDE_FILES = THUMBNAIL_SUFFIXES | {
    *(
        ".thm",
        ".scr",
        ".db",
        ".db-shm",
        ".db-wal",
        ".ini",
        ".idx",
        ".xmp",
        ".xml",
        ".json",
        ".txt",
        ".log",
        ".htm",
        ".html",
    ),
    *(".mrk", ".nav", ".obs", ".rtk", ".bin", ".dat", ".pbk", ".gis", ".trinf", ".avc1", ".tlog", ".ulg"),
    *(".kml", ".kmz", ".gpx", ".aac", ".wav"),
}
SYSTEM_FOLDERS = {"system volume information", "$recycle.bin", "__macosx"}


def plan(files: Sequence[CardFile]) -> None:
    """Marks the files."""
    paths = [PurePosixPath(file.path.lower()) for file in files]
    by_path = dict(zip(paths, files, strict=True))
    originals = VIDEO_SUFFIXES | STILL_SUFFIXES
    shots = {
        path.with_suffix("") for path in paths if path.suffix in originals and not _why_refused(path, by_path[path])
    }
    for path, file in zip(paths, files, strict=True):
        if path.suffix in VIDEO_SUFFIXES and not _is_housekeeping(path):
            candidates = (by_path.get(path.with_suffix(suffix)) for suffix in SIDECAR_SUFFIXES)
            if sidecar := next(filter(None, candidates), None):
                sidecar.is_telemetry, file.sidecar_path = True, sidecar.path
    for path, file in zip(paths, files, strict=True):
        file.problem = "" if file.is_telemetry else _why_skipped(path, shots)
        file.is_skipped = bool(file.problem)
        file.problem = file.problem or _why_refused(path, file)


def _is_housekeeping(path: PurePosixPath) -> bool:
    return any((part.startswith(".") and part != "..") or part in SYSTEM_FOLDERS for part in path.parts)


def _why_skipped(path: PurePosixPath, shots: set[PurePosixPath]) -> str:
    if _is_housekeeping(path):
        return "A hidden or system file."
    if path.suffix in SIDE_FILES or "/misc/thm/" in f"/{path}":
        return "A camera's side file."
    if path.suffix in SIDECAR_SUFFIXES:
        return "Telemetry with no video of the same name."
    if path.suffix in COPIES and path.with_suffix("") in shots:
        return "A preview or raw copy of a file that is sent."
    return ""


def _why_refused(path: PurePosixPath, file: CardFile) -> str:
    try:
        check_size(
            Kind.TELEMETRY if file.is_telemetry else Kind.STILL if path.suffix in STILL_SUFFIXES else Kind.VIDEO,
            file.size,
        )
    except TooLargeError as error:
        return str(error)
    return "" if file.size else "The file is empty."
