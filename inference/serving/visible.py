"""Fire in a visible-light frame.

Two small models look at every frame, and each can raise a suspicion without the other. In a large frame, the detector
also looks closely at warm specks. The verifier, which is slower and harder to fool, then looks where they point: at
the whole frame for the classifier, around each box for the detector, and last along the skyline, where smoke is too
small for either. It stops looking once it has found fire. It may lower a strong suspicion to review, never to clear;
if it fails, a strong suspicion stands as an alert and a weak one goes to review.
"""

import logging
from dataclasses import dataclass, replace

from inference.analysis import UNBOXED_LABEL, Detection, Findings, Sensitivity, Verdict, any_alert
from inference.boxes import Box, Boxes, surroundings
from inference.media.frame import Frame
from inference.serving.classifier import Classification, classify
from inference.serving.detector import detect, distinct
from inference.serving.glints import glint_windows
from inference.serving.package import Card, Preprocessing
from inference.serving.session import Session, fitted
from inference.serving.skyline import skyline_windows
from inference.serving.thresholds import logit_of, sigmoid, verdict_for

logger = logging.getLogger(__name__)

GLINT_SIDE = 192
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
        scene_suspect = _suspect(UNBOXED_LABEL, sigmoid(scene.logit), scene.peak_box(), self.classifier.card)
        suspects = self._boxed_suspects(frame)
        try:
            judged = self._verify(frame, scene_suspect, suspects)
        except Exception:
            logger.exception("The verifier failed, so the first stage's word stands")
            unjudged = [scene_suspect, *suspects] if self._is_suspect(scene_suspect) else suspects
            judged = [replace(each, verdict=Verdict.worst([each.verdict, Verdict.REVIEW])) for each in unjudged]
        listed = [detection for detection in judged if detection.verdict != Verdict.CLEAR]
        return Findings(_without_echoes(listed), max((each.score for each in judged), default=0.0), scene.heat_map)

    def _is_suspect(self, scene: Detection) -> bool:
        return scene.score >= self.classifier.card.thresholds["suspect"]

    def _boxed_suspects(self, frame: Frame) -> list[Detection]:
        card = self.detector.card
        boxes = detect(self.detector, frame.pixels, frame.size_wh, card.thresholds["suspect"])
        is_shrunk = max(frame.size_wh) >= 2 * card.preprocessing.side
        if is_shrunk and not (boxes.scores >= card.thresholds["strong"]).any():
            boxes = sum(
                (self._flames_in(frame, window) for window in glint_windows(frame.pixels, frame.size_wh)), boxes
            )
        boxes = distinct(boxes)
        return [
            _suspect(card.classes[kind], score, boxes.box(index), card)
            for index, (kind, score) in enumerate(zip(boxes.classes, boxes.scores.tolist(), strict=True))
            if score >= min(ALSO_RAN * boxes.scores[boxes.classes == kind].max(), card.thresholds["strong"])
        ]

    def _flames_in(self, frame: Frame, window: Box) -> Boxes:
        card, (left, top, right, bottom) = self.detector.card, window
        close = fitted(frame.crop(window, GLINT_SIDE), Preprocessing(side=GLINT_SIDE, fit="shrink"))
        found = detect(self.detector, close, (round(right - left), round(bottom - top)), card.thresholds["suspect"])
        return found[found.classes == card.classes.index("fire")].moved(shift_xy=(left, top))

    def _verify(self, frame: Frame, scene: Detection, suspects: list[Detection]) -> list[Detection]:
        limits = self.verifier.card.thresholds
        judged: dict[Detection, Detection] = {}
        if self._is_suspect(scene):
            whole = self._view(frame, (0, 0, *frame.size_wh))
            prior = limits["classifier_weight"] * logit_of(scene.score) + limits["scene_bias"]
            judged[scene] = self._judge(replace(scene, box=whole.peak_box()), whole.logit + prior)
            judged |= {each: self._judge(each, whole.logit_of(each.box) + prior) for each in suspects}

        looked_at: list[Detection] = []
        for suspect in suspects:
            earlier = judged.get(suspect)
            if earlier and earlier.verdict == Verdict.ALERT:
                continue
            is_strong, has_time = suspect.verdict == Verdict.ALERT, len(looked_at) < MOST_CLOSE_LOOKS
            # Beside a known fire, only a strong suspect is worth a look: it may be a second one.
            if (is_strong and has_time) if any_alert(judged.values()) else (is_strong or has_time):
                looked_at.append(suspect)
                close = self._view(frame, surroundings(suspect.box, frame.size_wh))
                prior = logit_of(suspect.score) + limits[f"{suspect.label}_bias"]
                now = self._judge(suspect, close.logit_of(suspect.box) + prior)
                judged[suspect] = now if not earlier or now.score > earlier.score else earlier
            elif is_strong and not earlier:
                judged[suspect] = replace(suspect, verdict=Verdict.REVIEW)

        found = list(judged.values())
        for window in skyline_windows(frame.pixels, frame.size_wh) if self.sensitivity != Sensitivity.LOW else []:
            if not any_alert(found):
                found.append(self._distant_smoke(frame, window))
        return found + self._beside_a_fire(suspects, judged, looked_at) if any_alert(found) else found

    def _beside_a_fire(
        self, suspects: list[Detection], judged: dict[Detection, Detection], looked_at: list[Detection]
    ) -> list[Detection]:
        """A flame that got no close look may be a spot fire, so it goes to review rather than nowhere."""
        least = self.detector.card.thresholds["beside_fire"]
        listed = [suspect for suspect, verified in judged.items() if verified.verdict != Verdict.CLEAR]
        passed_over = (each for each in suspects if each not in looked_at + listed)
        return [
            replace(each, verdict=Verdict.REVIEW)
            for each in passed_over
            if each.label == "fire" and each.score >= least
        ]

    def _distant_smoke(self, frame: Frame, window: Box) -> Detection:
        """No other model has seen this, so a hint gets a second opinion from closer up, and the two are averaged."""
        limits = self.verifier.card.thresholds
        far = self._view(frame, window)
        box, evidence = far.peak_box(), far.logit
        if evidence > limits["skyline_hint"]:
            evidence = (evidence + self._view(frame, surroundings(box, frame.size_wh)).logit_of(box)) / 2
        return self._judge(Detection("smoke", 0, box, Verdict.CLEAR, ""), evidence + limits["skyline_bias"])

    def _view(self, frame: Frame, window: Box) -> Classification:
        return classify(self.verifier, frame.crop(window, self.verifier.card.preprocessing.side), window)

    def _judge(self, suspect: Detection, evidence: float) -> Detection:
        card = self.verifier.card
        score = sigmoid(card.thresholds["calibration_scale"] * evidence + card.thresholds["calibration_bias"])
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
