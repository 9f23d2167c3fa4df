"""Files on disk through the pipeline, a thread to a core, with results in the order given."""

import logging
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import TypeVar

from PIL.Image import Image

from inference.analysis import Analysis, Verdict
from inference.annotate import annotated
from inference.geo import Terrain
from inference.media.errors import UnreadableMedia
from inference.media.header import MAX_PIXELS, probe
from inference.media.names import PREVIEW_SUFFIXES, STILL_SUFFIXES, THUMBNAIL_SUFFIXES, VIDEO_SUFFIXES
from inference.media.still import open_still
from inference.media.video.clip import Clip
from inference.media.video.container import Survey, timecode
from inference.media.video.files import find_sidecar, is_video
from inference.media.video.parts import split
from inference.pipeline import Pipeline

logger = logging.getLogger(__name__)

# Cameras write these too. They cannot be read, and must be reported as that rather than passed over.
OTHER_IMAGERY = {".heic", ".avif", ".bmp", ".gif", ".dng"}
JOBS_AHEAD = 8  # for each thread

T = TypeVar("T")


@dataclass(frozen=True)
class Stretch:
    """Some seconds of a video. The last one has no end."""

    survey: Survey
    start_s: float
    end_s: float
    moments: Sequence[tuple[float, Analysis]] = ()
    problem: str = ""
    """Why some of it was not analysed."""

    @property
    def share(self) -> float:
        """Of the whole video."""
        whole_s = self.survey.duration_s
        return (min(self.end_s, whole_s) - self.start_s) / whole_s if whole_s else 1


Result = Analysis | Stretch | str


@dataclass(frozen=True)
class Batch:
    pipeline: Pipeline
    terrain: Terrain | None = None
    zone: tzinfo | None = None
    mop_up: bool = False
    max_pixels: int = MAX_PIXELS

    def run(self, files: Sequence[Path], save_to: Path | None = None) -> Iterator[tuple[Path, Analysis | str]]:
        """Each still with its analysis, or with why it could not be read."""
        jobs = (partial(self._analyse_still, *each) for each in zip(files, _copy_paths(files, save_to), strict=True))
        yield from zip(files, _in_order(jobs, self.pipeline.options.streams), strict=True)

    def run_mixed(self, files: Sequence[Path], save_to: Path | None = None) -> Iterator[tuple[Path, Result]]:
        """As `run`, but a video is split between the threads, and comes once for each of its stretches."""
        planned = zip(files, _copy_paths(files, save_to), strict=True)
        jobs = (partial(_with_path, path, job) for path, copy in planned for job in self._jobs(path, copy))
        yield from _in_order(jobs, self.pipeline.options.streams)

    def _jobs(self, path: Path, copy: Path | None) -> list[Callable[[], Result]]:
        if not is_video(path):
            return [partial(self._analyse_still, path, copy)]
        open_clip = partial(Clip, path, find_sidecar(path), zone=self.zone, max_pixels=self.max_pixels)
        try:
            with open_clip() as clip:
                survey = clip.survey()
        except Exception as error:  # noqa: BLE001 - one file must not cost the rest of the card
            return [partial(str, _cause(path, error))]
        spans = split(survey.duration_s, self.pipeline.options.streams)
        return [partial(self._analyse_stretch, open_clip, Stretch(survey, *span), path, copy) for span in spans]

    def _analyse_still(self, path: Path, copy: Path | None) -> Analysis | str:
        try:
            frame = open_still(path, zone=self.zone, max_pixels=self.max_pixels)
            analysis = self.pipeline.analyse(frame, self.terrain, self.mop_up)
            drawn = annotated(frame.full(), analysis) if copy else None
        except Exception as error:  # noqa: BLE001
            return _cause(path, error)
        if copy and drawn:
            _save(drawn, copy)
        return analysis

    def _analyse_stretch(self, open_clip: Callable[[], Clip], empty: Stretch, path: Path, copy: Path | None) -> Stretch:
        moments: list[tuple[float, Analysis]] = []
        try:
            with open_clip() as clip:
                for sample in clip.samples(empty.start_s, empty.end_s):
                    analysis = self.pipeline.analyse(sample.frame, self.terrain, self.mop_up)
                    moments.append((sample.at_s, analysis))
                    if copy and analysis.verdict != Verdict.CLEAR:
                        _save(annotated(sample.frame.full(), analysis), copy / f"{sample.at_s:09.3f}s.jpg")
                problem = clip.damage
        except OSError:  # nowhere to save, which is no fault of this file
            raise
        except Exception as error:  # noqa: BLE001
            problem = f"From {timecode(moments[-1][0] if moments else empty.start_s)}: {_cause(path, error)}"
        return replace(empty, moments=moments, problem=problem)


def _in_order(jobs: Iterable[Callable[[], T]], threads: int) -> Iterator[T]:
    """Only a few jobs run ahead, so that results do not pile up behind a slow one."""
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[T]] = deque()
    try:
        for job in jobs:
            running.append(pool.submit(job))
            while running and (running[0].done() or len(running) > JOBS_AHEAD * threads):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _with_path(path: Path, job: Callable[[], Result]) -> tuple[Path, Result]:
    return path, job()


def _cause(path: Path, error: Exception) -> str:
    if isinstance(error, UnreadableMedia):
        return str(error)
    logger.error("Analysing %s failed", path, exc_info=error)
    return f"The analysis failed ({type(error).__name__})."


def _save(drawn: Image, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    drawn.save(copy, "JPEG", quality=90)


def pictures_under(paths: Sequence[Path], leaving_out: Path | None = None) -> list[Path]:
    """Named files, but for a video's sidecar; from a folder, whatever is imagery by name or content and not hidden."""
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
    sidecars = {find_sidecar(file) for file in paths if is_video(file)}
    return [file for file in files if file not in sidecars]


def _is_imagery(path: Path) -> bool:
    if path.name.startswith(".") or path.suffix.lower() in PREVIEW_SUFFIXES | THUMBNAIL_SUFFIXES or not path.is_file():
        return False
    if path.suffix.lower() in STILL_SUFFIXES | VIDEO_SUFFIXES | OTHER_IMAGERY or is_video(path):
        return True
    try:
        with path.open("rb") as file:
            probe(file)
    except (UnreadableMedia, OSError):
        return False
    return True


def _copy_paths(files: Sequence[Path], folder: Path | None) -> list[Path | None]:
    """Mirrors the files' folders, and never lands on an original or on another copy. A video gets a folder."""
    if folder is None:
        return [None] * len(files)
    originals = [file.resolve() for file in files]
    root = os.path.commonpath([original.parent for original in originals])
    taken = set(originals)
    copies: list[Path | None] = []
    for original in originals:
        copy = (folder.resolve() / original.relative_to(root)).with_suffix(".frames" if is_video(original) else ".jpg")
        while copy in taken:
            copy = copy.with_stem(f"{copy.stem}.annotated")
        taken.add(copy)
        copies.append(copy)
    return copies
