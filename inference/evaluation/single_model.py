"""One package on its own, without the rest of the pipeline."""

from collections.abc import Sequence

import numpy as np

from inference.boxes import Boxes, size_of
from inference.datasets import LabelledPicture
from inference.evaluation.metrics import mean_average_precision
from inference.serving.classifier import classify
from inference.serving.detector import detect
from inference.serving.session import Session

LEAST_SCORE = 0.005


def measure(session: Session, pictures: Sequence[LabelledPicture]) -> dict[str, float]:
    """In percent. A detector is measured on the pictures whose boxes are known."""
    if session.card.task == "detect":
        boxed = [picture for picture in pictures if picture.unit_boxes is not None]
        found = [detect(session, pixels := p.pixels(), size_of(pixels), LEAST_SCORE) for p in boxed]
        truth = [(p.unit_boxes or Boxes()).moved(size_of(p.pixels())) for p in boxed]
        return {"map50": round(100 * mean_average_precision(found, truth, len(session.card.classes)), 2)}
    said = np.array([classify(session, picture.pixels()).logit > 0 for picture in pictures])
    burning = np.array([picture.has_fire for picture in pictures])
    shares = {"accuracy": said == burning, "recall": said[burning], "false_positive_rate": said[~burning]}
    return {name: round(100 * float(values.mean()), 2) for name, values in shares.items() if values.size}
