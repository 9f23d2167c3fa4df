"""No package becomes a candidate until it has answered as its role must, alone and in the whole pipeline."""

import io
import math
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from inference.boxes import Floats, Pixels
from inference.datasets import CLASSES
from inference.lab.errors import LabError
from inference.lab.lineup import with_candidate
from inference.media.frame import Modality
from inference.media.still import open_still
from inference.options import PipelineOptions
from inference.pipeline import Pipeline
from inference.serving.package import CARD_FILE, Card, Package, PackageError, installed_packages

SIDES = range(32, 2049)
SCORE_THRESHOLDS = "alert_", "review_", "suspect", "strong", "beside_fire"
SIZES_WH = (1280, 720), (480, 640), (160, 120)


def tried(folder: Path) -> Card:
    try:
        card = Package.open(folder).card
    except PackageError as error:
        raise LabError(str(error).replace(f"{folder}/", "").replace(str(folder), "It")) from error
    _check_card(card)
    with TemporaryDirectory() as lineup:
        pipeline = Pipeline(with_candidate(PipelineOptions(), folder, Path(lineup)))
        try:
            for pixels in map(_test_picture, SIZES_WH):
                _check_outputs(card, pipeline.sessions[card.modality, card.task].run(pixels)[0])
                Image.fromarray(pixels).save(jpeg := io.BytesIO(), "JPEG")
                pipeline.analyse(open_still(jpeg.getvalue(), modality=Modality(card.modality)))
        except (RuntimeError, ValueError) as error:
            reason = [line for line in str(error).replace(f"{folder}/", "").splitlines() if line.strip()][-1]
            raise LabError(f"The model cannot be loaded or run: {reason}") from error
    return card


def write_card(card: Card, folder: Path) -> None:
    (folder / CARD_FILE).write_text(card.model_dump_json(indent=2, exclude_none=True) + "\n", "utf-8")


def _check_card(card: Card) -> None:
    if not (shipped := installed_packages(None).get((card.modality, card.task))):
        raise LabError(f"The pipeline has no place for a {card.modality} model whose task is to {card.task}.")
    if missing := [name for name in shipped.card.thresholds if not math.isfinite(card.thresholds.get(name, math.nan))]:
        raise LabError(f"Its card lacks the thresholds {', '.join(missing)}.")
    for name, value in card.thresholds.items():
        if name.startswith(SCORE_THRESHOLDS) and not 0 < value <= 1:
            raise LabError(f"Its threshold {name} is {value:g}. It must be a score above 0 and at most 1.")
    if "fire" not in card.classes or not set(card.classes) <= set(CLASSES):
        raise LabError(f"Its classes are {', '.join(card.classes)}. They must be fire, or fire and smoke.")
    if not all(side in SIDES for side in card.preprocessing.size_wh):
        raise LabError(f"It must take pictures of {SIDES[0]} to {SIDES[-1]} pixels.")


def _check_outputs(card: Card, outputs: list[Floats]) -> None:
    shapes = [output.shape for output in outputs]
    if card.task == "detect":
        if len(shapes) != 1 or shapes[0][:-1] != (4 + len(card.classes),):
            raise LabError(f"A detector must give a box and a score for each class. This gives the shapes {shapes}.")
        if (outputs[0][4:] < -0.01).any() or (outputs[0][4:] > 1.01).any():
            raise LabError("Its scores are not between 0 and 1.")
        if 0 < np.abs(outputs[0][:4]).max(initial=0) < 2:  # all is 0 where an export with NMS finds nothing
            raise LabError("Its boxes are in fractions of the picture, as RT-DETR's are. They must be in pixels.")
    elif [len(shape) for shape in shapes] != [0, 3]:
        raise LabError(f"A classifier must give a logit and a map of logits. This gives the shapes {shapes}.")
    # No comparison with a threshold is true of these, so every frame would be clear.
    if not all(np.isfinite(output).all() for output in outputs):
        raise LabError("The model's answers are not numbers: its weights are damaged.")


def _test_picture(size_wh: tuple[int, int]) -> Pixels:
    coarse = np.random.default_rng(0).integers(0, 256, (9, 12, 3), np.uint8)
    return np.asarray(Image.fromarray(coarse).resize(size_wh))
