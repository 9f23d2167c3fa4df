"""What a quick refit on half of a set of real false alarms does to the other half, and what it costs in recall.

    python -m benchmarks.refit DATA [photographs] [flights]

The false alarms are the fire-free pictures, outside the test splits, that alert or go to review. Each half is learnt
from in turn, beside the fires of the training splits, and the exported package is compared with the shipped one.

`photographs` are those of `boxes` and `scenes`, halved by scene, so the other half is unrelated. `field` is only
measured. `flights` are those of `thermal` at high sensitivity, each scene cut into its earlier and its later frames,
so the other half is the same sight returning.
"""

import sys
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from inference.analysis import Sensitivity, Verdict
from inference.datasets import CLASSES, LabelledPicture, read_dataset
from inference.lab.examples import Example, Label, keep
from inference.lab.lineup import with_candidate
from inference.lab.orders import Refit, silently
from inference.lab.refit import MOST_FIRES
from inference.lab.refit.drawn import Drawings
from inference.lab.refit.lessons import another_view, frame_of
from inference.lab.refit.refitting import refit
from inference.media.frame import Frame, Modality
from inference.options import PipelineOptions
from inference.pipeline import Pipeline
from inference.serving.package import SHIPPED_PACKAGES
from inference.training.folds import leaks

Pictures = Sequence[LabelledPicture]
Rows = dict[str, Callable[[], Iterable[Frame]]]
Made = Callable[[list[Example]], Rows]
UNSEEN = 1  # a seed that the refit does not use


@dataclass(frozen=True)
class Study:
    data: Path
    datasets: tuple[str, ...]
    modality: Modality
    judge: str
    options: PipelineOptions
    scratch: Path

    def public(self, has_fire: bool, *splits: str) -> list[LabelledPicture]:
        every = (each for split in splits for name in self.datasets for each in read_dataset(self.data / name, split))
        return [each for each in every if each.has_fire == has_fire]

    def frames(self, pictures: Pictures) -> Iterator[Frame]:
        return (Example(each.path, self.modality, each.has_fire).frame() for each in pictures)

    def false_alarms(self) -> list[LabelledPicture]:
        clear = self.public(False, "train", "val")
        said = verdicts(Pipeline(self.options), self.frames(clear))
        return [each for each, verdict in zip(clear, said, strict=True) if verdict != Verdict.CLEAR]

    def examples(self, pictures: Pictures) -> Iterator[Example]:
        for each in pictures:
            boxes = each.unit_boxes
            labels = [Label(CLASSES[kind], *boxes.box(n)) for n, kind in enumerate(boxes.classes)] if boxes else []
            path = keep(each.path.read_bytes(), each.path.name, self.modality, self.scratch / "pictures")
            yield Example(path, self.modality, each.has_fire, tuple(labels))

    def measure(self, halves: Sequence[Pictures], others: dict[str, Pictures], made: Made) -> None:
        """`made` gives rows that are made from the pictures which a refit learnt from."""
        real = {"half A": halves[0], "half B": halves[1]} | others
        real |= {"test fires": self.public(True, "test"), "test, no fire": self.public(False, "test")}
        rows: Rows = {name: partial(self.frames, pictures) for name, pictures in real.items()}
        tally("Shipped", shipped := Pipeline(self.options), rows)
        fires = self.public(True, "train")
        fires = fires[:: len(fires) // MOST_FIRES][:MOST_FIRES]
        for name, half in zip("AB", halves, strict=True):
            learnt, package, started = list(self.examples([*half, *fires])), self.scratch / name, time.process_time()
            refit(Refit("refit", learnt, SHIPPED_PACKAGES / self.judge, self.options, package), silently)
            print(f"Refit on {name}, {len(learnt)} pictures: {time.process_time() - started:.0f} processor seconds")
            refitted = Pipeline(with_candidate(self.options, package, self.scratch / f"lineup {name}"))
            tally(f"Refit on {name}", refitted, rows | made(learnt))
            tally(f"Shipped, for {name}", shipped, made(learnt))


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
        "fires drawn into them": lambda: map(frame_of, Drawings(np.random.default_rng(UNSEEN), learnt).frames()),
    }


def photographs(data: Path, scratch: Path) -> None:
    study = Study(data, ("boxes", "scenes"), Modality.RGB, "rgb-verifier", PipelineOptions(), scratch)
    alarming, field = study.false_alarms(), read_dataset(data / "field")
    halves = [[each for each in alarming if zlib.crc32(each.scene.encode()) % 2 == half] for half in (0, 1)]
    print(f"Photographs; with a relative in the other half: {len(leaks(*halves))}")
    others: dict[str, Pictures] = {
        "field, distant plumes": [each for each in field if each.source == "tower-smoke"],
        "field, other fires": [each for each in field if each.has_fire and each.source != "tower-smoke"],
        "field, no fire": [each for each in field if not each.has_fire],
    }
    study.measure(halves, others, on_the_same_ground)


def flights(data: Path, scratch: Path) -> None:
    high = PipelineOptions(Sensitivity.HIGH)
    study = Study(data, ("thermal",), Modality.THERMAL, "thermal-classifier", high, scratch)
    scenes = defaultdict(list)
    for each in sorted(study.false_alarms(), key=lambda each: each.path.name):
        scenes[each.scene].append(each)
    runs = [run for run in scenes.values() if len(run) > 1]
    print(f"Flights; scenes with more than one false alarm: {len(runs)}")
    earlier = [each for run in runs for each in run[: len(run) // 2]]
    study.measure([earlier, [each for run in runs for each in run if each not in earlier]], {}, lambda learnt: {})


if __name__ == "__main__":
    studies = {each.__name__: each for each in (photographs, flights)}
    for chosen in sys.argv[2:] or studies:
        with TemporaryDirectory() as temporary:
            studies[chosen](Path(sys.argv[1]), Path(temporary))
