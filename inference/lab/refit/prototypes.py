"""How much a cell is like the false alarms and unlike the fires: kernel ridge regression on a few hundred prototypes.

Each round takes the windows that are fitted worst as new prototypes, so a sight that is like no other gets its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from inference.boxes import Floats
from inference.lab.refit.tap import Look

ROUNDS, EACH_ROUND = 20, 32
SHARES = np.sqrt([[0.6], [0.4]], dtype=np.float32)  # of the cell and of its scene, in a cosine
SHARPNESS = 3.0  # a wider kernel spreads from learnt mist to the haze around distant plumes
RIDGE = 0.025


@dataclass(frozen=True)
class Prototypes:
    """A cell's likeness is the sum of `weights` x exp(SHARPNESS x (cosine - 1)), over `directions`."""

    centre: Floats
    directions: Floats
    """Prototype x (cell, scene) x channel. Each part is measured from `centre`, and the whole has a length of 1."""
    weights: Floats


def rounds(false_alarms: Sequence[Look], fires: Sequence[Look]) -> Iterator[tuple[Prototypes, dict[str, float]]]:
    """The fit after each, and its two mean squared errors."""
    looks = [*false_alarms, *fires]
    is_false = np.arange(len(looks)) < len(false_alarms)
    counts = np.array([each.weight for each in looks])
    features = np.array([(each.focus, each.scene) for each in looks])
    features -= (centre := features.mean(0))
    directions = SHARES * features / np.linalg.norm(features, axis=2, keepdims=True).clip(1e-6)
    flat = directions.reshape(len(looks), -1)
    chosen, errors = np.zeros(0, np.intp), is_false + np.random.default_rng(0).random(len(looks))
    for _ in range(ROUNDS):
        worst = np.argsort(-counts * errors)
        chosen = np.append(chosen, worst[~np.isin(worst, chosen)][:EACH_ROUND])
        kernel = np.exp(SHARPNESS * (flat @ flat[chosen].T - 1), dtype=np.float64)
        # The small diagonal keeps it solvable where two prototypes are the same window.
        normal = kernel.T * counts @ kernel + RIDGE * kernel[chosen] + 1e-3 * np.eye(len(chosen))
        weights = np.linalg.solve(normal, (counts * is_false) @ kernel)
        errors = (kernel @ weights - is_false) ** 2
        losses = {"False alarms": float(errors[is_false].mean()), "Fires": float(errors[~is_false].mean())}
        yield Prototypes(centre, directions[chosen], weights.astype(np.float32)), losses
