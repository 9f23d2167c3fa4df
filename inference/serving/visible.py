"""Fire in a visible-light frame.

Two small models look at every frame, and each can name a suspect without the other. The verifier, which is slower
and harder to fool, then looks closely at the few suspects. It may lower a strong one to review, never to clear.
"""

import logging
import math
from dataclasses import dataclass

from inference.analysis import Detection, Findings, Sensitivity, Verdict
from inference.boxes import Box, surroundings
from inference.media.frame import Frame
from inference.serving.classifier import Classification, classify
from inference.serving.detector import detect, distinct
from inference.serving.package import Card
from inference.serving.session import Session
from inference.serving.thresholds import verdict_for

logger = logging.getLogger(__name__)

UNBOXED_LABEL = "fire or smoke"
MOST_LOOKS = 3
ALSO_RAN = 0.5  # of the best score in its class; below that, a box adds nothing but clutter


@dataclass(frozen=True)
class Suspect:
    label: str
    box: Box
    window: Box
    score: float
    """By the model that named it."""
    named_by: Card


@dataclass(frozen=True)
class VisibleStage:
    classifier: Session
    detector: Session
    verifier: Session
    sensitivity: Sensitivity

    def look(self, frame: Frame) -> Findings:
        scene = classify(self.classifier, frame.pixels)
        looks: dict[Box, float] = {}
        judged = [self._judge(frame, scene, suspect, looks) for suspect in self._boxed_suspects(frame)]
        so_far = Verdict.worst(detection.verdict for detection in judged)
        if so_far != Verdict.ALERT and (suspect := self._scene_suspect(frame, scene)):
            unboxed = self._judge(
                frame, scene, suspect, {window: looks[window] for window in looks.keys() & {suspect.window}}
            )
            if Verdict.worst([so_far, unboxed.verdict]) != so_far or not judged:
                judged.append(unboxed)
        return Findings(
            [detection for detection in judged if detection.verdict != Verdict.CLEAR],
            max((detection.score for detection in judged), default=0.0),
            scene.heat_map,
        )

    def _boxed_suspects(self, frame: Frame) -> list[Suspect]:
        card = self.detector.card
        boxes = distinct(detect(self.detector, frame.pixels, frame.size_wh, card.thresholds["suspect"]))
        return [
            Suspect(card.classes[kind], boxes.box(index), surroundings(boxes.box(index), frame.size_wh), score, card)
            for index, (kind, score) in enumerate(zip(boxes.classes, boxes.scores.tolist(), strict=True))
            if score >= min(ALSO_RAN * boxes.scores[boxes.classes == kind].max(), card.thresholds["strong"])
        ]

    def _scene_suspect(self, frame: Frame, scene: Classification) -> Suspect | None:
        card = self.classifier.card
        if scene.score < card.thresholds["suspect"]:
            return None
        return Suspect(UNBOXED_LABEL, scene.peak_box(frame.size_wh), (0, 0, *frame.size_wh), scene.score, card)

    def _judge(self, frame: Frame, scene: Classification, suspect: Suspect, looks: dict[Box, float]) -> Detection:
        is_strong = suspect.score >= suspect.named_by.thresholds["strong"]
        closer = self._look_closer(frame, suspect, looks)
        if closer is None:
            verdict = Verdict.ALERT if is_strong else Verdict.CLEAR
            return Detection(suspect.label, suspect.score, suspect.box, verdict, suspect.named_by.version)
        card, weights = self.verifier.card, self.verifier.card.thresholds
        boxed = max(suspect.score if suspect.label != UNBOXED_LABEL else 0, self.detector.card.thresholds["suspect"])
        evidence = weights["verifier_weight"] * closer + weights["detector_weight"] * _logit(boxed)
        score = 1 / (1 + math.exp(-(evidence + weights["classifier_weight"] * scene.logit + weights["bias"])))
        verdict = Verdict.worst([verdict_for(score, card, self.sensitivity), *[Verdict.REVIEW] * is_strong])
        return Detection(suspect.label, score, suspect.box, verdict, f"{suspect.named_by.version}+{card.version}")

    def _look_closer(self, frame: Frame, suspect: Suspect, looks: dict[Box, float]) -> float | None:
        """The verifier's logit, from an earlier look that had the suspect in view if there was one."""
        for window, logit in looks.items():
            if _holds(window, suspect.box):
                return logit
        if len(looks) >= MOST_LOOKS:
            return None
        crop = frame.crop(suspect.window, self.verifier.card.preprocessing.side)
        try:
            looks[suspect.window] = classify(self.verifier, crop).logit
        except RuntimeError:
            logger.exception("The verifier failed, so the first stage's word stands")
            return None
        return looks[suspect.window]


def _holds(window: Box, box: Box) -> bool:
    return window[0] <= box[0] and window[1] <= box[1] and window[2] >= box[2] and window[3] >= box[3]


def _logit(score: float) -> float:
    return math.log(score / max(1 - score, 1e-6))
