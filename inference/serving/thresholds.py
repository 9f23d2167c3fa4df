import math

from inference.analysis import Sensitivity, Verdict
from inference.serving.package import Card


def sigmoid(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2


def logit_of(score: float) -> float:
    return math.log(score / max(1 - score, 1e-6))


def verdict_for(score: float, card: Card, sensitivity: Sensitivity) -> Verdict:
    if score >= card.thresholds[f"alert_{sensitivity}"]:
        return Verdict.ALERT
    return Verdict.REVIEW if score >= card.thresholds[f"review_{sensitivity}"] else Verdict.CLEAR
