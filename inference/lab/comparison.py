"""How a candidate and the serving models judged the same pictures."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inference.analysis import Verdict
from inference.evaluation.metrics import Rate

RESAMPLES = 2000


class Judged(NamedTuple):
    """One picture."""

    has_fire: bool
    scene: str
    serving: str
    candidate: str

    @property
    def is_newly_missed(self) -> bool:
        """A fire that the candidate takes less seriously."""
        return self.has_fire and Verdict.worst([Verdict(self.serving), Verdict(self.candidate)]) != self.candidate

    @property
    def is_new_false_alarm(self) -> bool:
        return not self.has_fire and self.candidate == Verdict.ALERT != self.serving


@dataclass(frozen=True)
class Compared:
    pictures: list[Judged | None]
    """None for one that could tell nothing about the candidate."""
    serving_ms: float
    candidate_ms: float
    """Processor time for each picture."""


@dataclass(frozen=True)
class Measure:
    name: str
    has_fire: bool
    outcome: str
    serving: Rate
    candidate: Rate
    change_interval: tuple[float, float] | None
    """95%, in points, from resampling whole scenes. None where all changed alike, which shows nothing of the spread."""

    @property
    def change(self) -> float:
        return 100 * (self.candidate.share - self.serving.share)

    @property
    def is_worse(self) -> bool:
        return self.change < 0 if self.has_fire else self.change > 0


def measures(pictures: Sequence[Judged]) -> list[Measure]:
    """Without those that have no pictures."""
    alerts, noticed = {Verdict.ALERT}, {Verdict.ALERT, Verdict.REVIEW}
    return [
        _measure(name, has_fire, counted, of_kind)
        for name, has_fire, counted in (
            ("Fires that alert (recall)", True, alerts),
            ("Fires that alert or go to review", True, noticed),
            ("False alarms", False, alerts),
            ("False alarms and needless reviews", False, noticed),
        )
        if (of_kind := [each for each in pictures if each.has_fire == has_fire])
    ]


def _measure(name: str, has_fire: bool, counted: set[Verdict], pictures: Sequence[Judged]) -> Measure:
    by_scene: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
    for each in pictures:
        by_scene[each.scene].append((each.serving in counted, each.candidate in counted, 1))
    scenes = np.array([np.sum(rows, axis=0) for rows in by_scene.values()])
    serving, candidate, count = scenes.sum(axis=0).tolist()
    drawn = np.random.default_rng(0).multinomial(len(scenes), np.full(len(scenes), 1 / len(scenes)), RESAMPLES) @ scenes
    low, high = np.percentile(100 * (drawn[:, 1] - drawn[:, 0]) / drawn[:, 2], [2.5, 97.5]).tolist()
    outcome = "alert or go to review" if Verdict.REVIEW in counted else "alert"
    return Measure(
        name, has_fire, outcome, Rate(serving, count), Rate(candidate, count), (low, high) if low < high else None
    )
