"""What a refit learns from: the windows in which the pipeline sees false alarms, and those in which it sees fire."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from numpy.random import Generator

from inference.analysis import Verdict
from inference.boxes import Boxes, Pixels, size_of
from inference.datasets import CLASSES, DatasetError, LabelledPicture
from inference.lab.errors import LabError
from inference.lab.examples import Example, view_of
from inference.lab.orders import Report, Step
from inference.lab.refit.tap import Look, Tap
from inference.media.frame import Frame, Modality
from inference.media.metadata import metadata_for
from inference.training.corpus import Corpus, Sample
from inference.training.framing import reframed
from inference.training.kinds import Kind, distant, flame, plume

MOST_FIRES, MOST_CLEAR = 400, 600
VIEWS = 6  # of each false alarm, since the next flight will not frame it the same
MOST_VIEWS = 400
DRAWN: dict[Kind, int] = {plume: 120, flame: 60, distant: 60}
DRAWN_WH = (320, 256)
SUSPECT = -4.0  # the logit under which a window is of no interest
SHARE = 0.9  # of the whole job


def lessons(tap: Tap, examples: Sequence[Example], report: Report) -> tuple[list[Look], list[Look], int]:
    """The looks at false alarms and at fires, and how many pictures were false alarms."""
    rng = np.random.default_rng(0)
    fires = _at_most(rng, [each for each in examples if each.has_fire], MOST_FIRES)
    clear = _at_most(rng, [each for each in examples if not each.has_fire], MOST_CLEAR)

    def watch(
        stage: str, start: float, end: float, frames: Sequence[Callable[[], Frame]]
    ) -> Iterator[tuple[Verdict, list[Look]]]:
        for done, frame in enumerate(frames):
            report(Step(stage, SHARE * (start + (end - start) * done / len(frames))))
            verdict, looks = tap.watch(frame())
            yield verdict, [each for each in looks if each.logit > SUSPECT]

    first = list(watch("Finding false alarms", 0, 0.2, [each.frame for each in clear]))
    alarming = [each for each, (verdict, looks) in zip(clear, first, strict=True) if verdict != Verdict.CLEAR and looks]
    if not alarming:
        raise LabError(
            f"The model judges all {len(clear)} pictures without fire rightly, so there is nothing to learn."
        )
    is_visible = examples[0].modality == Modality.RGB
    views = [partial(_another_view, rng, each) for each in alarming * VIEWS][:MOST_VIEWS] if is_visible else []
    quiet = [look for _, looks in (*first, *watch("Looking at false alarms", 0.2, 0.4, views)) for look in looks]

    drawn = [partial(_frame, pixels) for pixels in _drawn_fires(rng, clear + fires)] if is_visible else []
    seen = watch("Looking at fires", 0.4, 1, [each.frame for each in fires] + drawn)
    if not (burning := [look for verdict, looks in seen if verdict != Verdict.CLEAR for look in looks]):
        raise LabError("The model sees none of the fires in these datasets, so a refit could not keep it seeing fire.")
    return quiet, burning, len(alarming)


def _at_most(rng: Generator, examples: list[Example], count: int) -> list[Example]:
    """A site's own before imported ones."""
    shuffled = [examples[index] for index in rng.permutation(len(examples))]
    return sorted(shuffled, key=lambda each: not each.is_own)[:count]


def _another_view(rng: Generator, example: Example) -> Frame:
    pixels = example.frame().pixels
    return _frame(reframed(rng, Sample(pixels), size_of(pixels), least_share=0.6).pixels)


def _drawn_fires(rng: Generator, examples: Sequence[Example]) -> Iterator[Pixels]:
    """Small fires on the site's own ground, so that the refit cannot learn that nothing ever burns there."""
    corpus = Corpus([LabelledPicture(view_of(each.path), each.has_fire, _boxes(each)) for each in examples], [])
    for kind, count in DRAWN.items():
        with suppress(DatasetError):  # no boxed flame to copy, or no skyline to draw on
            for _ in range(count):
                yield kind(rng, corpus, DRAWN_WH).pixels


def _boxes(example: Example) -> Boxes | None:
    xyxy = np.array([each[1:] for each in example.labels], np.float32).reshape(-1, 4)
    classes = np.array([CLASSES.index(each.kind) for each in example.labels], np.int64)
    return None if example.is_unboxed else Boxes(xyxy, classes, np.ones(len(xyxy), np.float32))


def _frame(pixels: Pixels) -> Frame:
    return Frame(metadata_for(size_of(pixels)), size_of(pixels), pixels)
