"""What a refit learns from: the windows in which the pipeline sees false alarms, and those in which it sees fire."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from inference.analysis import Verdict
from inference.lab.errors import LabError
from inference.lab.examples import Example
from inference.lab.orders import Report, Step
from inference.lab.refit import MOST_CLEAR, MOST_FIRES
from inference.lab.refit.drawn import FRAMES, WINDOWS, Drawings, another_view
from inference.lab.refit.tap import Look, Tap
from inference.media.frame import Frame

VIEWS, MOST_VIEWS = 12, 400  # of each false alarm, since the next flight will not frame it the same
LEAST_LOGIT = -1.0  # under which a window teaches nothing
PLAIN_LOGIT, PLAIN_WEIGHT = 3.2, 0.1  # a fire over this has room to spare, so it counts for little
SMOKE_WEIGHT = 3.0
LOUD_LOGIT, LOUD_WEIGHT, FAINT_WEIGHT = 1.0, 1.5, 0.25  # faint false alarms are the ones most like distant plumes
SHARE = 0.9  # of the whole job

Item = TypeVar("Item")


@dataclass(frozen=True)
class Lessons:
    false_alarms: list[Look]
    fires: list[Look]
    alarming_pictures: int


def lessons(tap: Tap, examples: Sequence[Example], report: Report) -> Lessons:
    rng, modality = np.random.default_rng(0), examples[0].modality
    fires = _at_most(rng, [each for each in examples if each.has_fire], MOST_FIRES)
    clear = _at_most(rng, [each for each in examples if not each.has_fire], MOST_CLEAR)
    drawn = sum(FRAMES[modality].values()) + sum(WINDOWS[modality].values())
    done, total = 0, len(fires) + len(clear) + min(VIEWS * len(clear), MOST_VIEWS) + drawn

    def counted(stage: str, items: Iterable[Item]) -> Iterator[Item]:
        nonlocal done
        for item in items:
            report(Step(stage, SHARE * done / total))
            yield item
            done += 1

    quiet, alarming = [], []
    for each in counted("Finding false alarms", clear):
        verdict, looks = tap.watch(each.frame(), everywhere=True)
        quiet += _telling(verdict, looks)
        if verdict != Verdict.CLEAR and looks:
            alarming.append(each)
    if not alarming:
        raise LabError(
            f"The model raises no false alarm on the {len(clear)} pictures without fire: it has nothing to learn."
        )
    burning = _of_fires(tap, (each.frame() for each in counted("Looking at fires", fires)))
    if not burning:
        raise LabError("The model sees none of the fires in these datasets, so a refit could not keep it seeing fire.")

    for each in counted("Reframing false alarms", (alarming * VIEWS)[:MOST_VIEWS]):
        quiet += _telling(*tap.watch(another_view(rng, each), everywhere=True))
    drawings = Drawings(rng, alarming + fires)
    burning += _of_fires(tap, counted("Drawing small fires", drawings.frames()))
    faint = map(tap.look_at, counted("Drawing faint smoke", drawings.windows()))
    burning += [_of_fire(each, SMOKE_WEIGHT) for each in faint if each.logit > LEAST_LOGIT]
    return Lessons([_of_false_alarm(each) for each in quiet], burning, len(alarming))


def _of_fires(tap: Tap, frames: Iterable[Frame]) -> list[Look]:
    seen = (_telling(verdict, looks) for verdict, looks in map(tap.watch, frames) if verdict != Verdict.CLEAR)
    return [_of_fire(look) for looks in seen for look in looks]


def _of_fire(look: Look, weight: float = 1) -> Look:
    return replace(look, weight=weight * (PLAIN_WEIGHT if look.logit >= PLAIN_LOGIT else 1))


def _of_false_alarm(look: Look) -> Look:
    return replace(look, weight=LOUD_WEIGHT if look.logit > LOUD_LOGIT else FAINT_WEIGHT)


def _telling(verdict: Verdict, looks: Sequence[Look]) -> list[Look]:
    """A sighting's strongest window counts however weak it is, as the first stage may have done the rest."""
    strongest = max(looks, key=lambda each: each.logit, default=None) if verdict != Verdict.CLEAR else None
    return [each for each in looks if each.logit > LEAST_LOGIT or each is strongest]


def _at_most(rng: Generator, examples: list[Example], count: int) -> list[Example]:
    """A site's own before imported ones."""
    shuffled = [examples[index] for index in rng.permutation(len(examples))]
    return sorted(shuffled, key=lambda each: not each.is_own)[:count]
