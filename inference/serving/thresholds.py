from inference.analysis import Sensitivity, Verdict
from inference.serving.package import Card


def verdict_for(score: float, card: Card, sensitivity: Sensitivity) -> Verdict:
    if score >= card.thresholds[f"alert_{sensitivity}"]:
        return Verdict.ALERT
    return Verdict.REVIEW if score >= card.thresholds[f"review_{sensitivity}"] else Verdict.CLEAR
