"""python -m benchmarks.refit DATA [STUDY...] [--work DIR] [--bfloat16]

False alarms are fire-free pictures, outside the test splits, that alert or go to review. `field` is only measured.

weather, forests, birdsai, hituav
    The shipped recipes are trained without some sources, and raise false alarms on those.
photographs
    The false alarms that the shipped models still raise on their own training and validation photographs.
flights
    The same for thermal flights at `high`, each cut into its earlier and its later frames.
"""

from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.refit.study import Pictures, Study
from benchmarks.refit.unfamiliar import trained_without
from inference.analysis import Sensitivity
from inference.datasets import LabelledPicture
from inference.media.frame import Modality
from inference.options import PipelineOptions
from inference.training.folds import groups_of

LEFT_OUT = {
    "weather": (Modality.RGB, ("sunrise", "sunshine", "clouds", "smog", "forestfog")),
    "forests": (Modality.RGB, ("deepfire", "neon", "caliterra", "lewis", "boruszyn", "brighton")),
    "birdsai": (Modality.THERMAL, ("birdsai",)),
    "hituav": (Modality.THERMAL, ("hituav",)),
}
RETRAINED = {Modality.RGB: ("rgb-verifier", "rgb-classifier"), Modality.THERMAL: ("thermal-classifier",)}


def by_scene(pictures: Pictures) -> list[list[LabelledPicture]]:
    """Whole scenes, the largest first, each to the half that is smaller."""
    groups = groups_of(pictures)
    halves: list[list[LabelledPicture]] = [[], []]
    for group in np.argsort(-np.bincount(groups), kind="stable"):
        min(halves, key=len).extend(pictures[index] for index in np.flatnonzero(groups == group).tolist())
    return halves


def by_time(pictures: Pictures) -> list[list[LabelledPicture]]:
    scenes = defaultdict(list)
    for each in sorted(pictures, key=lambda each: each.path.name):
        scenes[each.scene].append(each)
    runs = [(run[: len(run) // 2], run[len(run) // 2 :]) for run in scenes.values() if len(run) > 1]
    return [[each for part in half for each in part] for half in zip(*runs, strict=True)]


def run(name: str, data: Path, work: Path, scratch: Path, bfloat16: bool) -> None:
    print(name, flush=True)
    if name == "photographs":
        study = Study(data, Modality.RGB, PipelineOptions(), scratch)
        study.measure(by_scene(study.false_alarms()))
    elif name == "flights":
        study = Study(data, Modality.THERMAL, PipelineOptions(Sensitivity.HIGH), scratch)
        study.measure(by_time(study.false_alarms()))
    else:
        modality, sources = LEFT_OUT[name]
        packages = trained_without(sources, RETRAINED[modality], data, work / name, bfloat16)
        study = Study(data, modality, PipelineOptions(models_dir=packages), scratch)
        study.measure(by_scene(study.false_alarms(sources)))


if __name__ == "__main__":
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("studies", nargs="*", default=[*LEFT_OUT, "photographs", "flights"])
    parser.add_argument("--work", type=Path, default=Path("runs/refit"), help="keeps the trained models")
    parser.add_argument("--bfloat16", action="store_true")
    given = parser.parse_args()
    for chosen in given.studies:
        with TemporaryDirectory() as temporary:
            run(chosen, given.data, given.work, Path(temporary), given.bfloat16)
