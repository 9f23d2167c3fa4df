"""What the lab's child can be asked, and what it answers. Plain data, which crosses a pipe."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from inference.lab.examples import Example
from inference.media.frame import Modality
from inference.options import PipelineOptions


@dataclass(frozen=True)
class Admit:
    """An uploaded model becomes a package in `folder`."""

    upload: Path
    name: str
    modality: Modality
    meanings: Mapping[str, str]
    folder: Path


@dataclass(frozen=True)
class Import:
    archive: Path
    modality: Modality
    meanings: Mapping[str, str]
    folder: Path


@dataclass(frozen=True)
class Imported:
    format: str
    examples: list[Example]
    problems: dict[str, list[str]]
    """What is wrong, and with which files."""


@dataclass(frozen=True)
class Keep:
    """Copies pictures into `folder`. The answer has each one's new path, or None where it cannot be read."""

    examples: Sequence[Example]
    folder: Path


@dataclass(frozen=True)
class Refit:
    name: str
    examples: Sequence[Example]
    start_from: Path
    serving: PipelineOptions
    folder: Path


@dataclass(frozen=True)
class FineTune:
    name: str
    examples: Sequence[Example]
    start_from: Path
    epochs: int
    run: Path
    """Keeps the checkpoint from which it resumes."""
    weights: Path
    """If this folder exists, a public backbone is read from it and not from the hub."""
    folder: Path


@dataclass(frozen=True)
class Compare:
    examples: Sequence[Example]
    serving: PipelineOptions
    candidate: Path
    learnt: Sequence[Path] = ()
    """Pictures that either side was trained on. Near-copies of them are not judged."""


Order = Admit | Import | Keep | Refit | FineTune | Compare


@dataclass(frozen=True)
class Step:
    stage: str
    share: float
    """Of the whole job that is done."""
    epoch: int | None = None
    losses: Mapping[str, float] = field(default_factory=dict)
    """Given at the end of an epoch."""


Report = Callable[[Step], None]


def silently(step: Step) -> None:
    """For a caller with nobody to report to."""
