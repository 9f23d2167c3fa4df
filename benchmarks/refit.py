"""What a quick refit on half of a set of real false alarms does to the other half, and what it costs in recall.

    python -m benchmarks.refit DATA

The false alarms are the fire-free pictures of `boxes` and `scenes`, outside their test splits, that alert or go to
review. They are halved by scene, and each half is learnt from in turn, beside the fires of the training splits. The
exported packages are then compared with the shipped one, as the lab does it. `field` is only measured.
"""

import sys
import time
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from inference.analysis import Verdict
from inference.datasets import CLASSES, LabelledPicture, read_dataset
from inference.lab.examples import Example, Label, keep
from inference.lab.lineup import with_candidate
from inference.lab.orders import Refit, silently
from inference.lab.refit import MOST_FIRES
from inference.lab.refit.refitting import refit
from inference.media.frame import Modality
from inference.media.still import open_still
from inference.options import PipelineOptions
from inference.pipeline import Pipeline
from inference.serving.package import SHIPPED_PACKAGES

Pictures = Sequence[LabelledPicture]


def public(data: Path, split: str, has_fire: bool) -> list[LabelledPicture]:
    return [
        each for name in ("boxes", "scenes") for each in read_dataset(data / name, split) if each.has_fire == has_fire
    ]


def verdicts(pipeline: Pipeline, pictures: Pictures) -> list[Verdict]:
    return [pipeline.analyse(open_still(each.path)).verdict for each in pictures]


def tally(pipeline: Pipeline, pictures: Pictures) -> str:
    said = verdicts(pipeline, pictures)
    return f"of {len(said)}, {said.count(Verdict.ALERT)} alert and {said.count(Verdict.REVIEW)} go to review"


def examples(pictures: Pictures, folder: Path) -> Iterator[Example]:
    for each in pictures:
        boxes = each.unit_boxes
        labels = [Label(CLASSES[kind], *boxes.box(index)) for index, kind in enumerate(boxes.classes)] if boxes else []
        path = keep(each.path.read_bytes(), each.path.name, Modality.RGB, folder)
        yield Example(path, Modality.RGB, each.has_fire, tuple(labels))


def main(data: Path, scratch: Path) -> None:
    shipped, field = Pipeline(), read_dataset(data / "field")
    clear = public(data, "train", False) + public(data, "val", False)
    alarming = [each for each, said in zip(clear, verdicts(shipped, clear), strict=True) if said != Verdict.CLEAR]
    halves = [[each for each in alarming if zlib.crc32(each.scene.encode()) % 2 == half] for half in (0, 1)]
    fires = public(data, "train", True)
    fires = fires[:: len(fires) // MOST_FIRES][:MOST_FIRES]
    others = {
        "test fires": public(data, "test", True),
        "test, no fire": public(data, "test", False),
        "field, distant plumes": [each for each in field if each.source == "tower-smoke"],
        "field, other fires": [each for each in field if each.has_fire and each.source != "tower-smoke"],
        "field, no fire": [each for each in field if not each.has_fire],
    }
    for name, pictures in {"half 0": halves[0], "half 1": halves[1], **others}.items():
        print(f"Shipped; {name}: {tally(shipped, pictures)}", flush=True)

    for half in (0, 1):
        learnt, package = list(examples(halves[half] + fires, scratch / "pictures")), scratch / f"package{half}"
        started = time.process_time()
        refit(Refit("refit", learnt, SHIPPED_PACKAGES / "rgb-verifier", PipelineOptions(), package), silently)
        print(f"Refit on half {half}, {len(learnt)} pictures: {time.process_time() - started:.0f} processor seconds")
        refitted = Pipeline(with_candidate(PipelineOptions(), package, scratch / f"lineup{half}"))
        for name, pictures in {"the same half": halves[half], "the other half": halves[1 - half], **others}.items():
            print(f"Refit on half {half}; {name}: {tally(refitted, pictures)}", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
