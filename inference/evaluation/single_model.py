"""One package on its own, without the rest of the pipeline."""

from collections.abc import Sequence

from inference.boxes import Boxes, Pixels
from inference.datasets import LabelledPicture
from inference.evaluation.metrics import Confusion, average_precision, mean_average_precision
from inference.serving.classifier import classify
from inference.serving.detector import detect
from inference.serving.session import Session

UNIT = (1, 1)  # labels are in fractions of the picture
LEAST_SCORE = 0.005
LEAST_BOX = 0.25  # Ultralytics' default


def measure(session: Session, pictures: Sequence[LabelledPicture]) -> dict[str, float]:
    """In percent. A detector is measured on the pictures whose boxes are known."""
    if session.card.task != "detect":
        return confusion(session, pictures).percentages()
    boxed = [picture for picture in pictures if picture.unit_boxes is not None]
    found = [detect(session, picture.pixels(), UNIT, LEAST_SCORE) for picture in boxed]
    return box_figures(found, [picture.unit_boxes or Boxes() for picture in boxed], session.card.classes)


def box_figures(found: Sequence[Boxes], truth: Sequence[Boxes], classes: Sequence[str]) -> dict[str, float]:
    """Average precision for each class that is labelled, and their mean."""
    each = {f"ap50_{name}": average_precision(found, truth, index) for index, name in enumerate(classes)}
    if not (labelled := {name: value for name, value in each.items() if value is not None}):
        return {}
    figures = {"map50": mean_average_precision(found, truth, len(classes)), **labelled}
    return {name: round(100 * value, 2) for name, value in figures.items()}


def confusion(session: Session, pictures: Sequence[LabelledPicture]) -> Confusion:
    return Confusion.of([says_fire(session, each.pixels()) for each in pictures], [each.has_fire for each in pictures])


def says_fire(session: Session, pixels: Pixels) -> bool:
    """A classifier says it from a score of a half. A detector says it with any box of LEAST_BOX or more."""
    if session.card.task == "detect":
        return bool(detect(session, pixels, UNIT, LEAST_BOX))
    return classify(session, pixels).logit > 0
