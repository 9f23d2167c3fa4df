"""What the pipeline says about a frame. Light to import: the web process reads these without loading a model."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from inference.boxes import Box, Pixels
from inference.geo import Location
from inference.media.frame import Modality
from inference.media.metadata import Metadata

UNBOXED_LABEL = "fire or smoke"
SOURCES = ("heat", "fire")  # the labels of what is on the ground, as smoke is not
LOCATION_FIELDS = ("lat", "lon", "error_m", "method", "bearing_deg")


class Verdict(StrEnum):
    CLEAR = "clear"
    REVIEW = "review"
    ALERT = "alert"

    @classmethod
    def worst(cls, verdicts: Iterable["Verdict"]) -> "Verdict":
        return max(verdicts, key=list(cls).index, default=cls.CLEAR)


class Sensitivity(StrEnum):
    LOW = "low"
    NORMAL = "normal"
    HIGH = "high"


@dataclass(frozen=True)
class Detection:
    label: str
    """`fire`, `smoke` or `heat`; UNBOXED_LABEL where only the classifier saw it."""
    score: float
    box: Box
    verdict: Verdict
    model: str
    peak_c: float | None = None
    peak_xy: tuple[float, float] | None = None
    """Of a hotspot: a ring of fire is cold in the middle."""
    area_px: int | None = None
    saturated: bool = False
    location: Location | None = None
    area_m2: float | None = None
    radius_m: float | None = None
    """On the ground, of flame or heat that was located there."""

    def as_json(self) -> dict[str, Any]:
        place = self.location
        return {
            "label": self.label,
            "score": round(self.score, 3),
            "verdict": self.verdict,
            "box": [round(edge) for edge in self.box],
            "peak_c": self.peak_c,
            **({"saturated": self.saturated, "area_px": self.area_px, "area_m2": self.area_m2} if self.area_px else {}),
            **({} if self.radius_m is None else {"radius_m": round(self.radius_m, 1)}),
            "location": place and {name: getattr(place, name) for name in LOCATION_FIELDS},
        }


def any_alert(detections: Iterable[Detection]) -> bool:
    return any(detection.verdict == Verdict.ALERT for detection in detections)


@dataclass(frozen=True)
class Findings:
    """What one stage of the pipeline saw."""

    detections: list[Detection] = field(default_factory=list)
    score: float = 0.0
    """Of the strongest suspect, also where that was too weak to be listed."""
    heat_map: Pixels | None = None


@dataclass(frozen=True)
class Analysis:
    metadata: Metadata
    size_wh: tuple[int, int]
    modality: Modality
    score: float
    detections: list[Detection]
    heat_map: Pixels | None = None
    unseen: str | None = None
    """Why the frame could not be judged, if so. Its `clear` then says nothing about the ground."""
    footprint: list[tuple[float, float]] | None = None
    thermal: dict[str, Any] | None = None

    @property
    def verdict(self) -> Verdict:
        return Verdict.worst(detection.verdict for detection in self.detections)

    def as_json(self) -> dict[str, Any]:
        return {
            "modality": self.modality,
            "verdict": self.verdict,
            "alert": self.verdict == Verdict.ALERT,
            "score": round(self.score, 3),
            "could_not_see": self.unseen,
            "detections": [detection.as_json() for detection in self.detections],
        }
