"""Fire in a thermal frame: by its temperatures where it has them, otherwise by the look of it.

By its look, the classifier says whether it burns: only the whole scene tells a burn pile from a warm engine. The
detector says where, and a box that it is sure of goes to review whatever the classifier says.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from inference.analysis import Detection, Findings, Sensitivity, Verdict, any_alert
from inference.boxes import Box, Pixels, size_of
from inference.media.frame import Frame
from inference.serving.classifier import Classification, classify
from inference.serving.detector import detect, distinct
from inference.serving.hotspots import Hotspot, find_hotspots
from inference.serving.session import Session
from inference.serving.thresholds import sigmoid, verdict_for

LABEL = "heat"
RADIOMETRY = "radiometry@1"
ELSEWHERE = 3.0  # logits by which the best box may fall short of the scene, and still be what the classifier saw


@dataclass(frozen=True)
class HeatStage:
    classifier: Session
    detector: Session
    sensitivity: Sensitivity

    def look(self, frame: Frame, mop_up: bool) -> Findings:
        if not (thermal := frame.thermal):
            return Findings()
        measured = [_measured(hotspot) for hotspot in find_hotspots(frame, mop_up)]
        score = max((each.score for each in measured), default=0.0)
        # A contrast-stretched picture of sunlit rock looks like fire; its temperatures know better.
        if thermal.celsius is not None or any_alert(measured):
            return Findings(measured, score)

        readings = [thermal.intensity] if thermal.polarity_known else [thermal.intensity, ~thermal.intensity]
        pictures = [np.dstack([grey] * 3) for grey in readings]
        scenes = [classify(self.classifier, picture, (0, 0, *frame.size_wh)) for picture in pictures]
        scene, picture = max(zip(scenes, pictures, strict=True), key=lambda pair: pair[0].logit)
        seen = [each for each in self._seen(scene, picture, frame.size_wh) if each.verdict != Verdict.CLEAR]
        return Findings(measured + seen, max(score, sigmoid(scene.logit)), scene.heat_map if seen else None)

    def _seen(self, scene: Classification, picture: Pixels, size_wh: tuple[int, int]) -> list[Detection]:
        limits = self.detector.card.thresholds
        boxes = distinct(detect(self.detector, picture, size_wh, limits["suspect"]))
        logits = [scene.logit_of(boxes.box(index)) for index in range(len(boxes))]
        seen = []
        if not logits or max(logits) < scene.logit - ELSEWHERE:
            seen.append(self._judged(_hottest_patch(picture, scene.peak_box(), size_wh), scene.logit))
        else:
            logits[int(np.argmax(logits))] = scene.logit
        for index, logit in enumerate(logits):
            judged = self._judged(boxes.box(index), logit)
            at_least = Verdict.REVIEW if boxes.scores[index] >= limits["strong"] else Verdict.CLEAR
            model = f"{self.detector.card.version}+{judged.model}"
            seen.append(replace(judged, verdict=Verdict.worst([judged.verdict, at_least]), model=model))
        return seen

    def _judged(self, box: Box, logit: float) -> Detection:
        card, score = self.classifier.card, sigmoid(logit)
        return Detection(LABEL, score, box, verdict_for(score, card, self.sensitivity), card.version)


def _hottest_patch(picture: Pixels, region: Box, size_wh: tuple[int, int]) -> Box:
    """The classifier's cells are coarse, and within them the fire is what is brightest."""
    scale = np.divide(size_wh, size_of(picture)).tolist() * 2
    left, top, right, bottom = np.divide(region, scale).astype(int).tolist()
    part = cv2.blur(np.ascontiguousarray(picture[top : bottom + 1, left : right + 1, 0]), (3, 3))
    x, y, width, height = cv2.boundingRect((part >= (int(part.max()) + np.median(part)) / 2).astype(np.uint8))
    x0, y0, x1, y1 = np.multiply((left + x, top + y, left + x + width, top + y + height), scale).tolist()
    return x0, y0, x1, y1


def _measured(hotspot: Hotspot) -> Detection:
    verdict = Verdict.ALERT if hotspot.fire_like else Verdict.REVIEW
    readings = hotspot.peak_c, hotspot.peak_xy, hotspot.area_px, hotspot.saturated
    return Detection(LABEL, hotspot.score, hotspot.box_xyxy, verdict, RADIOMETRY, *readings)
