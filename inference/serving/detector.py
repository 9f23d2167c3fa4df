"""Boxes from a YOLO package."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.boxes import Boxes, Pixels, areas, intersections, ious
from inference.serving.session import Session

OVERLAP, VOTING_OVERLAP = 0.4, 0.5
MOST_BOXES = 100


def detect(session: Session, pixels: Pixels, size_wh: tuple[int, int], least_score: float) -> Boxes:
    """Boxes, best first, scaled to a picture of `size_wh`."""
    (output,), seen_wh = session.run(pixels)
    classes, anchors = np.nonzero(output[4:] >= least_score)
    scores, centres, sizes = output[4 + classes, anchors], output[:2, anchors].T, output[2:4, anchors].T
    corners = centres - sizes / 2
    kept = cv2.dnn.NMSBoxesBatched(np.hstack([corners, sizes]), scores, classes.astype(np.int32), 0, OVERLAP)  # type: ignore[arg-type]
    boxes = voted(Boxes(np.hstack([corners, corners + sizes]), classes, scores), np.array(kept, int)[:MOST_BOXES])
    return boxes.moved((size_wh[0] / seen_wh[0], size_wh[1] / seen_wh[1])).clipped(size_wh)


def voted(candidates: Boxes, kept: NDArray[np.int64]) -> Boxes:
    """Each kept box becomes the mean, by score, of those that agree with it: smoke has no edge that one anchor sees."""
    best = candidates[kept]
    agrees = (ious(best.xyxy, candidates.xyxy) >= VOTING_OVERLAP) & (best.classes[:, None] == candidates.classes)
    agrees[np.arange(len(kept)), kept] = True  # a box with no area does not overlap itself
    weights = agrees * candidates.scores
    return replace(best, xyxy=weights @ candidates.xyxy / weights.sum(axis=1, keepdims=True))


def distinct(boxes: Boxes) -> Boxes:
    """Best first, without those that mostly share their area with a better box of their class."""
    boxes = boxes[np.argsort(-boxes.scores, kind="stable")]
    sizes = areas(boxes.xyxy)
    shared = intersections(boxes.xyxy, boxes.xyxy) > 0.6 * np.minimum.outer(sizes, sizes)
    shared &= boxes.classes[:, None] == boxes.classes
    kept: list[int] = []
    for index in range(len(boxes)):
        if not shared[index, kept].any():
            kept.append(index)
    return boxes[np.array(kept, int)]
