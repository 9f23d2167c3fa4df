"""What a refit learns from: the windows in which the pipeline sees false alarms, and those in which it sees fire."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from inference.analysis import Verdict
from inference.boxes import Pixels, size_of
from inference.lab.errors import LabError
from inference.lab.examples import Example
from inference.lab.orders import Report, Step
from inference.lab.refit import MOST_CLEAR, MOST_FIRES
from inference.lab.refit.drawn import FRAMES, WINDOWS, Drawings
from inference.lab.refit.tap import Look, Tap
from inference.media.frame import Frame, Modality
from inference.media.metadata import metadata_for
from inference.training.corpus import Sample
from inference.training.framing import reframed

VIEWS, MOST_VIEWS = 6, 400  # of each false alarm, since the next flight will not frame it the same
LEAST_ALARMING, LEAST_BURNING, LEAST_DRAWN = -2.5, -4.0, -1.5  # logits under which a window teaches nothing
SHARE = 0.9  # of the whole job

Item = TypeVar("Item")


@dataclass(frozen=True)
class Lessons:
    false_alarms: list[Look]
    fires: list[Look]
    alarming_pictures: int


def lessons(tap: Tap, examples: Sequence[Example], report: Report) -> Lessons:
    rng, is_visible = np.random.default_rng(0), examples[0].modality == Modality.RGB
    fires = _at_most(rng, [each for each in examples if each.has_fire], MOST_FIRES)
    clear = _at_most(rng, [each for each in examples if not each.has_fire], MOST_CLEAR)
    extra = min(VIEWS * len(clear), MOST_VIEWS) + sum(FRAMES.values()) + sum(WINDOWS.values())
    done, total = 0, len(fires) + len(clear) + extra * is_visible

    def counted(stage: str, items: Iterable[Item]) -> Iterator[Item]:
        nonlocal done
        for item in items:
            report(Step(stage, SHARE * done / total))
            yield item
            done += 1

    quiet, alarming = [], []
    for each in counted("Finding false alarms", clear):
        verdict, looks = tap.watch(each.frame())
        quiet += (looks := _over(LEAST_ALARMING, looks))
        if verdict != Verdict.CLEAR and looks:
            alarming.append(each)
    if not alarming:
        raise LabError(
            f"The model raises no false alarm on the {len(clear)} pictures without fire: it has nothing to learn."
        )
    burning = _of_fires(tap, (each.frame() for each in counted("Looking at fires", fires)))
    if not burning:
        raise LabError("The model sees none of the fires in these datasets, so a refit could not keep it seeing fire.")

    if is_visible:
        for each in counted("Reframing false alarms", (alarming * VIEWS)[:MOST_VIEWS]):
            quiet += _over(LEAST_ALARMING, tap.watch(another_view(rng, each))[1])
        drawings = Drawings(rng, alarming + fires)
        burning += _of_fires(tap, map(frame_of, counted("Drawing small fires", drawings.frames())))
        burning += _over(LEAST_DRAWN, map(tap.look_at, counted("Drawing faint smoke", drawings.windows())))
    return Lessons(quiet, burning, len(alarming))


def _of_fires(tap: Tap, frames: Iterable[Frame]) -> list[Look]:
    seen = (looks for verdict, looks in map(tap.watch, frames) if verdict != Verdict.CLEAR)
    return [look for looks in seen for look in _over(LEAST_BURNING, looks)]


def _over(logit: float, looks: Iterable[Look]) -> list[Look]:
    return [each for each in looks if each.logit > logit]


def _at_most(rng: Generator, examples: list[Example], count: int) -> list[Example]:
    """A site's own before imported ones."""
    shuffled = [examples[index] for index in rng.permutation(len(examples))]
    return sorted(shuffled, key=lambda each: not each.is_own)[:count]


def another_view(rng: Generator, example: Example) -> Frame:
    pixels = example.frame().pixels
    return frame_of(reframed(rng, Sample(pixels), size_of(pixels), least_share=0.6).pixels)


def frame_of(pixels: Pixels) -> Frame:
    return Frame(metadata_for(size_of(pixels)), size_of(pixels), pixels)
