"""Does jobs, inside an analyser's own process."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from io import BytesIO
from pathlib import Path

from inference.analysis import Analysis, Verdict
from inference.geo import Terrain, TerrainError
from inference.jobs import Circumstances, Job, SampleAnswer, Sampled, SampleJob, StillJob, SurveyJob
from inference.media.frame import Frame
from inference.media.header import open_header
from inference.media.metadata import Overrides, read_metadata
from inference.media.still import open_still
from inference.media.video.clip import Clip, Sample
from inference.media.video.container import Survey
from inference.pipeline import Pipeline

logger = logging.getLogger(__name__)


class Runner:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._clip: Clip | None = None
        self._samples: Iterator[Sample] = iter(())
        self._following: SampleJob | None = None
        """The job that the open decoder can answer without seeking."""

    def run(self, job: Job) -> Analysis | Survey | SampleAnswer:
        if isinstance(job, StillJob):
            return self._analyse(_still(job), job.circumstances)
        if isinstance(job, SurveyJob):
            with _clip(job) as clip:
                return clip.survey()
        return self._sample(job)

    def _sample(self, job: SampleJob) -> SampleAnswer:
        expected, self._following = self._following, None
        if job != expected or not self._clip:
            self._close_clip()
            self._clip = _clip(job.clip)
            self._samples = self._clip.samples(job.start_s, job.end_s)
        sample, damage = next(self._samples, None), self._clip.damage
        if not sample:
            self._close_clip()
            return SampleAnswer(None, damage)
        analysis = self._analyse(sample.frame, job.clip.circumstances)
        jpeg = None if analysis.verdict == Verdict.CLEAR else sample.jpeg()
        self._following = replace(job, start_s=sample.resume_s)
        return SampleAnswer(Sampled(analysis, sample.at_s, sample.resume_s, jpeg), damage)

    def _close_clip(self) -> None:
        if self._clip:
            self._clip.close()
        self._clip, self._samples = None, iter(())

    def _analyse(self, frame: Frame, given: Circumstances) -> Analysis:
        return self._pipeline.analyse(frame, _terrain(tuple(filter(Path.is_file, given.terrain))), given.mop_up)


def _still(job: StillJob) -> Frame:
    given, overrides = job.circumstances, job.circumstances.overrides
    if job.reported_pose and not read_metadata(open_header(BytesIO(job.data), given.max_pixels), overrides).pose:
        stated = (overrides or Overrides()).model_dump(exclude_none=True, exclude={"lat", "lon"})
        overrides = job.reported_pose.model_copy(update=stated)
    return open_still(job.data, overrides, given.zone, given.modality, given.max_pixels)


def _clip(job: SurveyJob) -> Clip:
    given = job.circumstances
    return Clip(job.path, job.sidecar, given.overrides, given.zone, given.modality, given.max_pixels)


@lru_cache(maxsize=1)
def _terrain(paths: tuple[Path, ...]) -> Terrain | None:
    """A lost elevation model makes positions vaguer, and says so in their radius. It must not stop alerts."""
    try:
        return Terrain(paths) if paths else None
    except TerrainError:
        logger.exception("Locating without terrain")
        return None
