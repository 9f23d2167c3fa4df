"""Rates with their uncertainty, and average precision."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inference.boxes import Boxes, ious

Z_95 = 1.96


@dataclass(frozen=True)
class Rate:
    hits: int
    count: int

    @property
    def share(self) -> float:
        return self.hits / self.count

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval. It takes pictures as independent, so it is too narrow for frames of one video."""
        weight = Z_95**2 / self.count
        centre = (self.share + weight / 2) / (1 + weight)
        reach = Z_95 * math.sqrt((self.share * (1 - self.share) + weight / 4) / self.count) / (1 + weight)
        return max(centre - reach, 0), min(centre + reach, 1)

    def __str__(self) -> str:
        if not self.count:
            return "none"
        return f"{self.share:.1%} ({100 * self.interval[0]:.0f}-{100 * self.interval[1]:.0f})"


@dataclass(frozen=True)
class Confusion:
    true_positives: int
    false_negatives: int
    false_positives: int
    true_negatives: int

    @classmethod
    def of(cls, said: Sequence[bool], burning: Sequence[bool]) -> Self:
        counts = Counter(zip(burning, said, strict=True))
        return cls(counts[True, True], counts[True, False], counts[False, True], counts[False, False])

    def percentages(self) -> dict[str, float]:
        """Without those that have nothing to count, such as recall where nothing burns."""
        hits, misses, false_alarms, passes = astuple(self)
        rates = {
            "accuracy": Rate(hits + passes, hits + misses + false_alarms + passes),
            "precision": Rate(hits, hits + false_alarms),
            "recall": Rate(hits, hits + misses),
            "f1": Rate(2 * hits, 2 * hits + misses + false_alarms),
            "false_positive_rate": Rate(false_alarms, false_alarms + passes),
            "false_negative_rate": Rate(misses, hits + misses),
        }
        return {name: round(100 * rate.share, 2) for name, rate in rates.items() if rate.count}


def precision_recall(
    scores: ArrayLike, correct: ArrayLike, positives: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Precision and recall as the threshold falls through each distinct score."""
    order = np.argsort(-np.asarray(scores), kind="stable")
    hits = np.cumsum(np.asarray(correct, bool)[order])
    last_of_tie = np.flatnonzero(np.diff(np.asarray(scores)[order], append=-np.inf))
    return hits[last_of_tie] / (last_of_tie + 1), hits[last_of_tie] / positives


def average_precision(found: Sequence[Boxes], truth: Sequence[Boxes], class_index: int) -> float | None:
    """At an overlap of 0.5, by Pascal VOC's all-point rule. None when the class is never labelled."""
    pairs = [(f[f.classes == class_index], t[t.classes == class_index]) for f, t in zip(found, truth, strict=True)]
    positives = sum(len(labelled) for _, labelled in pairs)
    if not positives:
        return None
    scores = np.concatenate([boxes.scores for boxes, _ in pairs])
    precision, recall = precision_recall(scores, np.concatenate([_matches(*pair) for pair in pairs]), positives)
    return float(np.maximum.accumulate(precision[::-1])[::-1] @ np.diff(recall, prepend=0))


def mean_average_precision(found: Sequence[Boxes], truth: Sequence[Boxes], class_count: int) -> float:
    per_class = [average_precision(found, truth, index) for index in range(class_count)]
    return float(np.mean([value for value in per_class if value is not None]))


def _matches(found: Boxes, truth: Boxes) -> NDArray[np.bool_]:
    overlaps = ious(found.xyxy, truth.xyxy)
    matched = np.zeros(len(found), bool)
    for index in np.argsort(-found.scores, kind="stable"):
        if overlaps[index].max(initial=0) >= 0.5:
            matched[index] = True
            overlaps[:, overlaps[index].argmax()] = 0
    return matched
