"""A refit on each half of some false alarms in turn, beside the fires of the training splits."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from inference.analysis import Verdict
from inference.datasets import CLASSES, LabelledPicture, read_dataset
from inference.lab.examples import Example, Label, keep
from inference.lab.lineup import with_candidate
from inference.lab.orders import Refit, silently
from inference.lab.refit import MOST_FIRES
from inference.lab.refit.drawn import Drawings, another_view
from inference.lab.refit.refitting import refit
from inference.media.frame import Frame, Modality
from inference.options import PipelineOptions
from inference.pipeline import Pipeline
from inference.serving.package import installed_packages
from inference.training.folds import leaks

Pictures = Sequence[LabelledPicture]
Rows = dict[str, Callable[[], Iterable[Frame]]]
DATASETS = {Modality.RGB: ("boxes", "scenes"), Modality.THERMAL: ("thermal",)}
JUDGES = {Modality.RGB: ("rgb", "verify"), Modality.THERMAL: ("thermal", "classify")}
UNSEEN = 1  # a seed that the refit does not use


@dataclass(frozen=True)
class Study:
    data: Path
    modality: Modality
    options: PipelineOptions
    scratch: Path

    def public(self, has_fire: bool, *splits: str) -> list[LabelledPicture]:
        names = DATASETS[self.modality]
        every = (each for split in splits for name in names for each in read_dataset(self.data / name, split))
        return [each for each in every if each.has_fire == has_fire]

    def frames(self, pictures: Pictures) -> Iterator[Frame]:
        return (Example(each.path, self.modality, each.has_fire).frame() for each in pictures)

    def false_alarms(self, sources: Collection[str] = ()) -> list[LabelledPicture]:
        clear = [each for each in self.public(False, "train", "val") if not sources or each.source in sources]
        said = verdicts(Pipeline(self.options), self.frames(clear))
        return [each for each, verdict in zip(clear, said, strict=True) if verdict != Verdict.CLEAR]

    def examples(self, pictures: Pictures) -> Iterator[Example]:
        for each in pictures:
            boxes = each.unit_boxes
            labels = [Label(CLASSES[kind], *boxes.box(n)) for n, kind in enumerate(boxes.classes)] if boxes else []
            path = keep(each.path.read_bytes(), each.path.name, self.modality, self.scratch / "pictures")
            yield Example(path, self.modality, each.has_fire, tuple(labels))

    def measure(self, halves: Sequence[Pictures]) -> None:
        print(f"False alarms with a relative in the other half: {len(leaks(*halves))}")
        real = {"half A": halves[0], "half B": halves[1]} | self._never_learnt()
        rows: Rows = {name: partial(self.frames, pictures) for name, pictures in real.items()}
        tally("Before", before := Pipeline(self.options), rows)
        judge = installed_packages(self.options.models_dir)[JUDGES[self.modality]].model_path.parent
        fires = self.public(True, "train")
        fires = fires[:: len(fires) // MOST_FIRES][:MOST_FIRES]
        for name, half in zip("AB", halves, strict=True):
            learnt, package, started = list(self.examples([*half, *fires])), self.scratch / name, time.process_time()
            refit(Refit("refit", learnt, judge, self.options, package), silently)
            print(f"Refit on {name}, {len(learnt)} pictures: {time.process_time() - started:.0f} processor seconds")
            refitted = Pipeline(with_candidate(self.options, package, self.scratch / f"lineup {name}"))
            tally(f"Refit on {name}", refitted, rows | on_the_same_ground(learnt))
            tally(f"Before, for {name}", before, on_the_same_ground(learnt))

    def _never_learnt(self) -> dict[str, Pictures]:
        field = read_dataset(self.data / "field") if self.modality == Modality.RGB else []
        rows: dict[str, Pictures] = {
            "test fires": self.public(True, "test"),
            "test, no fire": self.public(False, "test"),
            "field, distant plumes": [each for each in field if each.source == "tower-smoke"],
            "field, other fires": [each for each in field if each.has_fire and each.source != "tower-smoke"],
            "field, no fire": [each for each in field if not each.has_fire],
        }
        return {name: pictures for name, pictures in rows.items() if pictures}


def verdicts(pipeline: Pipeline, frames: Iterable[Frame]) -> list[Verdict]:
    return [pipeline.analyse(each).verdict for each in frames]


def tally(title: str, pipeline: Pipeline, rows: Rows) -> None:
    for name, frames in rows.items():
        said = verdicts(pipeline, frames())
        alerts, reviews = said.count(Verdict.ALERT), said.count(Verdict.REVIEW)
        print(f"{title}; {name}: of {len(said)}, {alerts} alert and {reviews} go to review", flush=True)


def on_the_same_ground(learnt: list[Example]) -> Rows:
    def views() -> Iterator[Frame]:
        rng = np.random.default_rng(UNSEEN)
        return (another_view(rng, each) for each in learnt * 3 if not each.has_fire)

    return {
        "its false alarms, framed anew": views,
        "fires drawn into them": lambda: Drawings(np.random.default_rng(UNSEEN), learnt).frames(),
    }
