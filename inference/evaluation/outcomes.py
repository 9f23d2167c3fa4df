"""The served pipeline's answers on labelled pictures, and the figures that follow from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from inference.analysis import Analysis, Verdict
from inference.batch import Batch
from inference.datasets import DatasetError, LabelledPicture
from inference.evaluation.metrics import Confusion, Rate

ALL_FIRE, ALL_CLEAR = "all fire", "all no_fire"


@dataclass(frozen=True)
class Outcome:
    picture: LabelledPicture
    analysis: Analysis

    @property
    def is_right(self) -> bool:
        return (self.analysis.verdict == Verdict.ALERT) == self.picture.has_fire


@dataclass(frozen=True)
class SetRates:
    name: str
    has_fire: bool
    verdicts: dict[Verdict, Rate]

    def as_json(self) -> dict[str, Any]:
        rates = {
            str(name): {"count": rate.hits, "share": rate.share, "interval": rate.interval}
            for name, rate in self.verdicts.items()
        }
        return {"set": self.name, "has_fire": self.has_fire, "pictures": self.verdicts[Verdict.ALERT].count, **rates}


def outcomes_of(batch: Batch, pictures: Sequence[LabelledPicture]) -> Iterator[Outcome]:
    for picture, (path, result) in zip(pictures, batch.run([picture.path for picture in pictures]), strict=True):
        if isinstance(result, str):
            raise DatasetError(f"{path}: {result}")
        yield Outcome(picture, result)


def rates_by_set(outcomes: Sequence[Outcome]) -> list[SetRates]:
    """A row for each source, then one for all of its kind. The two totals are the confusion matrix."""
    rows = []
    for has_fire, total_name in ((True, ALL_FIRE), (False, ALL_CLEAR)):
        of_kind = [outcome for outcome in outcomes if outcome.picture.has_fire == has_fire]
        sets = {
            source: [o for o in of_kind if o.picture.source == source]
            for source in sorted({o.picture.source for o in of_kind})
        }
        for name, members in [*sets.items(), (total_name, of_kind)] if of_kind else []:
            verdicts = [outcome.analysis.verdict for outcome in members]
            rows.append(SetRates(name, has_fire, {each: Rate(verdicts.count(each), len(members)) for each in Verdict}))
    return rows


def accuracy(outcomes: Sequence[Outcome]) -> Rate:
    """Review counts as no alert."""
    return Rate(sum(outcome.is_right for outcome in outcomes), len(outcomes))


def confusion_of(outcomes: Sequence[Outcome]) -> Confusion:
    alerted = [outcome.analysis.verdict == Verdict.ALERT for outcome in outcomes]
    return Confusion.of(alerted, [outcome.picture.has_fire for outcome in outcomes])
