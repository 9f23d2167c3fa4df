"""Which point of a detection is on the ground."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inference.geo.locator import locate
from inference.geo.optics import optics_of
from inference.geo.terrain import Terrain
from inference.geo.types import Location
from inference.media.metadata import Metadata

# How far from the middle of the box towards its lower edge. Smoke rises from its source; flames stand on a patch of
# ground that has some depth itself; heat is the ground.
_TOWARDS_THE_BASE = {"smoke": 1.0, "fire": 0.5}
_SIDE_ON_DEG, _OVERHEAD_DEG = 50.0, 80.0


class Gravity(NamedTuple):
    """Which way things fall at one point of a picture."""

    down_xy: tuple[float, float] = (0.0, 1.0)
    side_on: float = 1.0  # fades to 0 for a view from above, where a plume has no base


def locate_box(
    metadata: Metadata, label: str, box_xyxy: Sequence[float], terrain: Terrain | None = None
) -> Location | None:
    """Locate its base, with an error that allows for the wind: a plume's source may be anywhere along its base."""
    left, top, right, bottom = box_xyxy
    gravity = _gravity(box_xyxy, metadata)
    extent_px = max(right - left, (bottom - top) * (1 - gravity.side_on))
    spread_px = extent_px * (0.25 if label == "smoke" else 0.1)
    return locate(metadata, *_base(label, box_xyxy, gravity), terrain, spread_px=spread_px)


def _base(label: str, box_xyxy: Sequence[float], gravity: Gravity) -> tuple[float, float]:
    left, top, right, bottom = box_xyxy
    x, y = (left + right) / 2, (top + bottom) / 2
    down_x, down_y = gravity.down_xy
    sides = ((right - x, down_x), (bottom - y, down_y))
    to_the_edge = min((half / abs(down) for half, down in sides if abs(down) > 1e-9), default=0.0)
    step = to_the_edge * gravity.side_on * _TOWARDS_THE_BASE.get(label, 0.0)
    return x + step * down_x, y + step * down_y


def _gravity(box_xyxy: Sequence[float], metadata: Metadata) -> Gravity:
    if metadata.pose is None or metadata.pose.pitch is None:
        return Gravity()
    left, top, right, bottom = box_xyxy
    optics = optics_of(metadata.camera, metadata.pose)
    direction = optics.direction((left + right) / 2, (top + bottom) / 2)
    (x, y), (lower_x, lower_y) = optics.pixel(direction), optics.pixel(direction - (0, 0, 1e-3))
    depression_deg = math.degrees(math.atan2(-direction[2], math.hypot(*direction[:2])))
    return Gravity((lower_x - x, lower_y - y), float(np.interp(depression_deg, (_SIDE_ON_DEG, _OVERHEAD_DEG), (1, 0))))
