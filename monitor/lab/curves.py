"""Losses by epoch, laid out for an SVG drawing."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

LEFT, RIGHT, TOP, BOTTOM = 48, 628, 12, 222
MOST_TICKS = 10


def chart(curves: Sequence[Mapping[str, float]], epochs: int) -> dict[str, Any] | None:
    if not curves:
        return None
    epochs = max(epochs, len(curves), 2)
    highest = max(max(losses.values()) for losses in curves) or 1
    power = 10 ** math.floor(math.log10(highest / 4))
    step = next(power * each for each in (1, 2, 5, 10) if 4 * power * each >= highest)
    steps = math.ceil(highest / step)

    def x(epoch: int) -> float:
        return round(LEFT + (RIGHT - LEFT) * (epoch - 1) / (epochs - 1), 1)

    def y(loss: float) -> float:
        return round(float(BOTTOM - (BOTTOM - TOP) * loss / (steps * step)), 1)

    return {
        "levels": [(y(index * step), f"{index * step:.3g}") for index in range(steps + 1)],
        "ticks": [(x(epoch), epoch) for epoch in range(1, epochs + 1, math.ceil(epochs / MOST_TICKS))],
        "lines": [
            {"name": name, "last": last, "points": [(x(epoch), y(each[name])) for epoch, each in enumerate(curves, 1)]}
            for name, last in sorted(curves[-1].items())
        ],
    }
