"""Which point of a detection is on the ground."""

import math
from collections.abc import Sequence

import numpy as np

from inference.geo.locator import locate
from inference.geo.optics import Optics
from inference.geo.terrain import Terrain
from inference.geo.types import Location
from inference.media.metadata import Metadata

# How far from the middle of the box towards its lower edge. Smoke rises from its source; flames stand on a patch of
# ground that has some depth itself; heat is the ground.
_TOWARDS_THE_BASE = {"smoke": 1.0, "fire": 0.5}
_SIDE_ON_DEG, _OVERHEAD_DEG = 50.0, 80.0


def aim_point(label: str, box_xyxy: Sequence[float], metadata: Metadata | None = None) -> tuple[float, float]:
    """The base of what the box holds. Without metadata the picture is taken to be level and seen from the side."""
    left, top, right, bottom = box_xyxy
    x, y = (left + right) / 2, (top + bottom) / 2
    (down_x, down_y), side_on = _gravity_at(x, y, metadata)
    sides = ((right - x, down_x), (bottom - y, down_y))
    to_the_edge = min((half / abs(down) for half, down in sides if abs(down) > 1e-9), default=0.0)
    step = to_the_edge * side_on * _TOWARDS_THE_BASE.get(label, 0.0)
    return x + step * down_x, y + step * down_y


def locate_box(
    metadata: Metadata, label: str, box_xyxy: Sequence[float], terrain: Terrain | None = None
) -> Location | None:
    """Locate the aim point, with an error that allows for the wind: a plume's source may be anywhere along its base."""
    left, top, right, bottom = box_xyxy
    _, side_on = _gravity_at((left + right) / 2, (top + bottom) / 2, metadata)
    extent_px = max(right - left, (bottom - top) * (1 - side_on))
    spread_px = extent_px * (0.25 if label == "smoke" else 0.1)
    return locate(metadata, *aim_point(label, box_xyxy, metadata), terrain, spread_px=spread_px)


def _gravity_at(x: float, y: float, metadata: Metadata | None) -> tuple[tuple[float, float], float]:
    """Which way things fall in the picture; and 1 for a view from the side, fading to 0 for one from above."""
    if metadata is None or metadata.pose is None or metadata.pose.pitch is None:
        return (0.0, 1.0), 1.0
    optics = Optics(metadata.camera, metadata.pose)
    direction = optics.direction(x, y)
    (x, y), (lower_x, lower_y) = optics.pixel(direction), optics.pixel(direction - (0, 0, 1e-3))
    depression_deg = math.degrees(math.atan2(-direction[2], math.hypot(*direction[:2])))
    return (lower_x - x, lower_y - y), float(np.interp(depression_deg, (_SIDE_ON_DEG, _OVERHEAD_DEG), (1, 0)))
