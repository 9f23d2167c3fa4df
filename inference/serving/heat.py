"""Fire in a thermal frame: by its temperatures where it has them, otherwise by the look of it."""

from dataclasses import dataclass

import numpy as np

from inference.analysis import Detection, Findings, Sensitivity, Verdict
from inference.boxes import Boxes
from inference.media.frame import Frame
from inference.media.thermal import Thermal
from inference.serving.detector import detect, distinct
from inference.serving.hotspots import Hotspot, find_hotspots
from inference.serving.session import Session
from inference.serving.thresholds import verdict_for

LABEL = "heat"
LEAST_SCORE = 0.05
RADIOMETRY = "radiometry@1"


@dataclass(frozen=True)
class HeatStage:
    detector: Session
    sensitivity: Sensitivity

    def look(self, frame: Frame, mop_up: bool) -> Findings:
        if frame.thermal is None:
            return Findings()
        measured = [_measured(hotspot) for hotspot in find_hotspots(frame, mop_up)]
        # A contrast-stretched picture of sunlit rock looks like fire; its temperatures know better.
        settled = frame.thermal.celsius is not None or any(each.verdict == Verdict.ALERT for each in measured)
        boxes = Boxes() if settled else self._boxes(frame.thermal, frame.size_wh)
        card = self.detector.card
        seen = [
            Detection(LABEL, score, boxes.box(index), verdict, card.version)
            for index, score in enumerate(boxes.scores.tolist())
            if (verdict := verdict_for(score, card, self.sensitivity)) != Verdict.CLEAR
        ]
        return Findings(measured + seen, max([0.0, *boxes.scores.tolist(), *(each.score for each in measured)]))

    def _boxes(self, thermal: Thermal, size_wh: tuple[int, int]) -> Boxes:
        readings = [thermal.intensity] if thermal.polarity_known else [thermal.intensity, ~thermal.intensity]
        found = (detect(self.detector, np.dstack([grey] * 3), size_wh, LEAST_SCORE) for grey in readings)
        return distinct(sum(found, Boxes()))


def _measured(hotspot: Hotspot) -> Detection:
    verdict = Verdict.ALERT if hotspot.fire_like else Verdict.REVIEW
    readings = hotspot.peak_c, hotspot.peak_xy, hotspot.area_px, hotspot.saturated
    return Detection(LABEL, hotspot.score, hotspot.box_xyxy, verdict, RADIOMETRY, *readings)
