"""What an analyser can be asked, and what it answers. Plain data, which crosses a pipe."""

from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path

from inference.analysis import Analysis
from inference.media.frame import Modality
from inference.media.header import MAX_PIXELS
from inference.media.metadata import Overrides

SLOW_DISK_BYTES_PER_S = 30_000_000


@dataclass(frozen=True)
class Circumstances:
    overrides: Overrides | None = None
    zone: tzinfo | None = None
    modality: Modality | None = None
    mop_up: bool = False
    terrain: tuple[Path, ...] = ()
    max_pixels: int = MAX_PIXELS


@dataclass(frozen=True)
class StillJob:
    data: bytes = field(repr=False)
    circumstances: Circumstances = field(default_factory=Circumstances)
    reported_pose: Overrides | None = None
    """From the drone's telemetry, for a picture that turns out to have no position."""


@dataclass(frozen=True)
class SurveyJob:
    path: Path
    sidecar: Path | None
    circumstances: Circumstances

    @property
    def reading_s(self) -> float:
        """Added to the deadline: a recording that has lost its index must be read from end to end."""
        return self.path.stat().st_size // SLOW_DISK_BYTES_PER_S if self.path.exists() else 0


@dataclass(frozen=True)
class SampleJob:
    """The first sample of a stretch of video. One at a time, so that live frames can go in between."""

    clip: SurveyJob
    start_s: float
    end_s: float

    @property
    def reading_s(self) -> float:
        return self.clip.reading_s


@dataclass(frozen=True)
class Sampled:
    analysis: Analysis
    at_s: float
    resume_s: float
    jpeg: bytes | None = field(repr=False)


@dataclass(frozen=True)
class SampleAnswer:
    sampled: Sampled | None
    """None at the end of the stretch."""
    damage: str


Job = StillJob | SurveyJob | SampleJob
