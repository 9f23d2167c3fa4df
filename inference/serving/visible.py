"""Fire in a visible-light frame.

Two small models look at every frame, and each can raise a suspicion without the other. The verifier, which is slower
and harder to fool, then looks where they point: at the whole frame for the classifier, around each box for the
detector, and last along the skyline, where smoke is too small for either. It stops looking once it has found fire.
It may lower a strong suspicion to review, never to clear; if it fails, the suspicion stands as an alert.
"""

import logging
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from inference.analysis import UNBOXED_LABEL, Detection, Findings, Sensitivity, Verdict
from inference.boxes import Box, surroundings
from inference.media.frame import Frame
from inference.serving.classifier import Classification, classify
from inference.serving.detector import detect, distinct
from inference.serving.package import Card
from inference.serving.session import Session
from inference.serving.skyline import skyline_windows
from inference.serving.thresholds import verdict_for

logger = logging.getLogger(__name__)

MOST_CLOSE_LOOKS = 2
ALSO_RAN = 0.5  # of the best score in its class; below that, a box adds nothing but clutter


@dataclass(frozen=True)
class VisibleStage:
    classifier: Session
    detector: Session
    verifier: Session
    sensitivity: Sensitivity

    def look(self, frame: Frame) -> Findings:
        scene = classify(self.classifier, frame.pixels, (0, 0, *frame.size_wh))
        scene_suspect = _suspect(UNBOXED_LABEL, _sigmoid(scene.logit), scene.peak_box(), self.classifier.card)
        suspects = self._boxed_suspects(frame)
        try:
            judged = self._verify(frame, scene_suspect, suspects)
        except Exception:
            logger.exception("The verifier failed, so the first stage's word stands")
            judged = [scene_suspect, *suspects]
        listed = [detection for detection in judged if detection.verdict != Verdict.CLEAR]
        return Findings(_without_echoes(listed), max((each.score for each in judged), default=0.0), scene.heat_map)

    def _boxed_suspects(self, frame: Frame) -> list[Detection]:
        card = self.detector.card
        boxes = distinct(detect(self.detector, frame.pixels, frame.size_wh, card.thresholds["suspect"]))
        return [
            _suspect(card.classes[kind], score, boxes.box(index), card)
            for index, (kind, score) in enumerate(zip(boxes.classes, boxes.scores.tolist(), strict=True))
            if score >= min(ALSO_RAN * boxes.scores[boxes.classes == kind].max(), card.thresholds["strong"])
        ]

    def _verify(self, frame: Frame, scene: Detection, suspects: list[Detection]) -> list[Detection]:
        limits = self.verifier.card.thresholds
        judged: dict[Detection, Detection] = {}
        if scene.score >= self.classifier.card.thresholds["suspect"]:
            whole = self._view(frame, (0, 0, *frame.size_wh))
            judged[scene] = self._judge(replace(scene, box=whole.peak_box()), whole.logit + limits["scene_bias"])
            judged |= {each: self._judge(each, whole.logit_of(each.box) + limits["scene_bias"]) for each in suspects}

        looks = 0
        for suspect in suspects:
            earlier = judged.get(suspect)
            if earlier and earlier.verdict == Verdict.ALERT:
                continue
            is_strong, has_time = suspect.verdict == Verdict.ALERT, looks < MOST_CLOSE_LOOKS
            # Beside a known fire, only a strong suspect is worth a look: it may be a second one.
            if (is_strong and has_time) if _any_alert(judged.values()) else (is_strong or has_time):
                looks += 1
                close = self._view(frame, surroundings(suspect.box, frame.size_wh))
                now = self._judge(suspect, close.logit_of(suspect.box) + _logit(suspect.score) + limits["box_bias"])
                judged[suspect] = now if not earlier or now.score > earlier.score else earlier
            elif is_strong and not earlier:
                judged[suspect] = replace(suspect, verdict=Verdict.REVIEW)

        found = list(judged.values())
        for window in skyline_windows(frame.pixels, frame.size_wh) if self.sensitivity != Sensitivity.LOW else []:
            if not _any_alert(found):
                far = self._view(frame, window)
                found.append(self._judge(Detection("smoke", 0, far.peak_box(), Verdict.CLEAR, ""), far.logit))
        return found

    def _view(self, frame: Frame, window: Box) -> Classification:
        return classify(self.verifier, frame.crop(window, self.verifier.card.preprocessing.side), window)

    def _judge(self, suspect: Detection, evidence: float) -> Detection:
        card = self.verifier.card
        score = _sigmoid(card.thresholds["calibration_scale"] * evidence + card.thresholds["calibration_bias"])
        at_least = Verdict.REVIEW if suspect.verdict == Verdict.ALERT else Verdict.CLEAR
        verdict = Verdict.worst([verdict_for(score, card, self.sensitivity), at_least])
        return replace(
            suspect, score=score, verdict=verdict, model="+".join(filter(None, [suspect.model, card.version]))
        )


def _suspect(label: str, score: float, box: Box, card: Card) -> Detection:
    """With the verdict that its own model would give."""
    verdict = Verdict.ALERT if score >= card.thresholds["strong"] else Verdict.CLEAR
    return Detection(label, score, box, verdict, card.version)


def _without_echoes(detections: list[Detection]) -> list[Detection]:
    """The whole frame's verdict is listed only where no box says as much."""
    boxed = [each for each in detections if each.label != UNBOXED_LABEL]
    said = Verdict.worst(each.verdict for each in boxed)
    return boxed + [each for each in detections if each not in boxed and Verdict.worst([each.verdict, said]) != said]


def _any_alert(detections: Iterable[Detection]) -> bool:
    return any(detection.verdict == Verdict.ALERT for detection in detections)


def _sigmoid(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2


def _logit(score: float) -> float:
    return math.log(score / max(1 - score, 1e-6))
