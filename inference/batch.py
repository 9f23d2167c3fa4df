"""Files on disk through the pipeline, a thread to a core, with results in the order given."""

import logging
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path

from inference.analysis import Analysis
from inference.annotate import annotated
from inference.datasets import PICTURE_SUFFIXES
from inference.geo import Terrain
from inference.media.errors import UnreadableMedia
from inference.media.header import MAX_PIXELS, probe
from inference.media.still import open_still
from inference.pipeline import Pipeline

logger = logging.getLogger(__name__)

# Cameras write these too. They cannot be read, and must be reported as that rather than passed over.
OTHER_IMAGERY = {".mpo", ".heic", ".avif", ".bmp", ".gif", ".dng", ".mp4", ".mov", ".ts"}


@dataclass(frozen=True)
class Batch:
    pipeline: Pipeline
    terrain: Terrain | None = None
    zone: tzinfo | None = None
    mop_up: bool = False
    max_pixels: int = MAX_PIXELS

    def run(self, files: Sequence[Path], save_to: Path | None = None) -> Iterator[tuple[Path, Analysis | str]]:
        """Each file with its analysis, or with why it could not be read."""
        copies = _copy_paths(files, save_to) if save_to else [None] * len(files)
        pool = ThreadPoolExecutor(self.pipeline.options.streams)
        try:
            yield from zip(files, pool.map(self._analyse, files, copies), strict=True)
        finally:
            pool.shutdown(cancel_futures=True)

    def _analyse(self, path: Path, copy: Path | None) -> Analysis | str:
        try:
            frame = open_still(path, zone=self.zone, max_pixels=self.max_pixels)
            analysis = self.pipeline.analyse(frame, self.terrain, self.mop_up)
            drawn = annotated(frame.full(), analysis) if copy else None
        except UnreadableMedia as error:
            return str(error)
        except Exception as error:  # one file must not cost the rest of the card
            logger.exception("Analysing %s failed", path)
            return f"The analysis failed ({type(error).__name__})."
        if copy and drawn:
            copy.parent.mkdir(parents=True, exist_ok=True)
            drawn.save(copy, "JPEG", quality=90)
        return analysis


def pictures_under(paths: Sequence[Path], leaving_out: Path | None = None) -> list[Path]:
    """Named files as they are; from a folder, whatever is imagery by name or by content, hidden files apart."""
    visited = {leaving_out.resolve()} if leaving_out else set()
    files: list[Path] = []

    def report_unlisted(error: OSError) -> None:
        files.append(Path(error.filename))

    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        for folder, subfolders, names in os.walk(path, onerror=report_unlisted, followlinks=True):
            visited.add(Path(folder).resolve())
            subfolders[:] = sorted(n for n in subfolders if n[0] != "." and Path(folder, n).resolve() not in visited)
            files += [Path(folder, name) for name in sorted(names) if _is_imagery(Path(folder, name))]
    return files


def _is_imagery(path: Path) -> bool:
    if path.name.startswith(".") or not path.is_file():
        return False
    if path.suffix.lower() in PICTURE_SUFFIXES | OTHER_IMAGERY:
        return True
    try:
        with path.open("rb") as file:
            probe(file)
    except (UnreadableMedia, OSError):
        return False
    return True


def _copy_paths(files: Sequence[Path], folder: Path) -> list[Path | None]:
    """Mirrors the files' folders, and never lands on an original or on another copy."""
    originals = [file.resolve() for file in files]
    root = os.path.commonpath([original.parent for original in originals])
    taken = set(originals)
    copies: list[Path | None] = []
    for original in originals:
        copy = (folder.resolve() / original.relative_to(root)).with_suffix(".jpg")
        while copy in taken:
            copy = copy.with_stem(f"{copy.stem}.annotated")
        taken.add(copy)
        copies.append(copy)
    return copies
