"""Heat that stands out in a radiometric frame. A palette picture has no readings, and is left to the model."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.media.frame import Frame
from inference.media.thermal import Thermal
from inference.media.thermal.radiometry import Readings, percentiles

MAX_FAINT = 32  # sunlit ground has hundreds, and nobody reviews that many
JOIN_PX = 7  # embers this close together on the sensor are one hotspot

Mask = NDArray[np.bool_]
Places = tuple[NDArray[np.intp], NDArray[np.intp]]


@dataclass(frozen=True)
class Hotspot:
    """In pixels of the upright, full-size picture. A fire-like one scores 0.5 or more, a faint one less."""

    box_xyxy: tuple[float, float, float, float]
    peak_xy: tuple[float, float]
    peak_c: float | None
    area_px: int
    fire_like: bool
    score: float
    saturated: bool


@dataclass(frozen=True)
class Limits:
    """In the frame's own units. A rise is measured from the ground nearby."""

    faint_rise: float
    fire_rise: float  # fire, if it also reaches `hot`
    hot: float
    burning: float  # fire, whatever is around it


# Sun takes roofs and rock past 80 C. A sensor in high gain clips from about 135 C, so a fire may read no higher,
# and one that fills only part of a pixel reads lower still.
CELSIUS_LIMITS = Limits(faint_rise=10, fire_rise=55, hot=90, burning=120)


def find_hotspots(frame: Frame, mop_up: bool = False) -> list[Hotspot]:
    """Strongest first. Heat too faint to be a fire is listed only in `mop_up`."""
    thermal = frame.thermal
    if thermal is None or (readings := thermal.readings) is None:
        return []
    limits = _limits_for_counts(readings, thermal) if thermal.relative_only else CELSIUS_LIMITS
    if not mop_up and readings.max() < min(limits.hot, limits.burning):
        return []

    readings = _without_stuck_pixels(readings)
    rise = readings - _ground(readings)
    fire = (readings >= limits.burning) | ((readings >= limits.hot) & (rise >= limits.fire_rise))
    scale_xy = (frame.size_wh[0] / readings.shape[1], frame.size_wh[1] / readings.shape[0])

    def describe(places: Places, fire_like: bool) -> Hotspot:
        # Rises from 0.5 towards 1 for a fire, and from 0 towards 0.5 for faint heat.
        strength = 1 - math.exp(-max(float(rise[places].max()), 0) / limits.fire_rise)
        return _hotspot(places, readings, thermal, scale_xy, fire_like, score=(fire_like + strength) / 2)

    hotspots = [describe(places, True) for places in _regions(fire | (rise >= limits.fire_rise)) if fire[places].any()]
    if mop_up:
        warm = [places for places in _regions(rise >= limits.faint_rise) if not fire[places].any()]
        warm = [places for places in warm if len(places[0]) > 1]
        warm.sort(key=lambda places: -float(rise[places].max()))
        hotspots += [describe(places, False) for places in warm[:MAX_FAINT]]
    return sorted(hotspots, key=lambda hotspot: -hotspot.score)


def _limits_for_counts(counts: Readings, thermal: Thermal) -> Limits:
    """A fire stands far out of the scene's own variation, but on a still night so does a person.

    So it must also add a good part to the whole reading: from 20 C, 110 C adds 30% to a scale in kelvin, and more
    to one that follows radiance.
    """
    low, ground, high = percentiles(counts, 25, 50, 75)
    spread = max(min(ground - low, high - ground), 1)  # sky widens one side, and a large fire the other
    fire_rise = max(20 * spread, 0.3 * ground)
    clipped_at = thermal.ceiling if thermal.ceiling and thermal.certain else math.inf
    return Limits(max(6 * spread, 0.02 * ground), fire_rise, hot=ground + fire_rise, burning=clipped_at)


def _without_stuck_pixels(readings: Readings) -> Readings:
    """The lens spreads even a point of heat over its neighbours. A stuck pixel leaves them as they were."""
    neighbours = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)
    warmest, coolest = cv2.dilate(readings, neighbours), cv2.erode(readings, neighbours)
    excess = readings - warmest
    halo = cv2.erode(readings, np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], np.uint8)) - coolest  # on all four sides
    return np.where((excess > 8 * (warmest - coolest)) & (halo < 0.02 * excess), warmest, readings)


def _ground(readings: Readings) -> Readings:
    """The local median, but never below the frame's, so that nothing is hot merely beside cold sky or water."""
    coarse = cv2.medianBlur(cv2.resize(readings, (40, 32), interpolation=cv2.INTER_NEAREST), 5)
    return np.asarray(cv2.resize(np.maximum(coarse, np.median(coarse)), readings.shape[::-1]))


def _regions(mask: Mask) -> Iterator[Places]:
    joined = cv2.dilate(mask.view(np.uint8), np.ones((JOIN_PX, JOIN_PX), np.uint8))
    count, labels = cv2.connectedComponents(joined)
    inside = np.flatnonzero(mask)
    label_of = labels.ravel()[inside]
    for label in range(1, count):
        yield np.divmod(inside[label_of == label], mask.shape[1])


def _hotspot(
    places: Places, readings: Readings, thermal: Thermal, scale_xy: tuple[float, float], fire_like: bool, score: float
) -> Hotspot:
    (ys, xs), (scale_x, scale_y) = places, scale_xy
    hottest = readings[places].argmax()
    peak = float(readings[places][hottest])
    left, top, right, bottom = int(xs.min()), int(ys.min()), int(xs.max()) + 1, int(ys.max()) + 1
    return Hotspot(
        box_xyxy=(left * scale_x, top * scale_y, right * scale_x, bottom * scale_y),
        peak_xy=((int(xs[hottest]) + 0.5) * scale_x, (int(ys[hottest]) + 0.5) * scale_y),
        peak_c=None if thermal.relative_only else round(peak, 1),
        area_px=round(len(xs) * scale_x * scale_y),
        fire_like=fire_like,
        score=score,
        saturated=peak == thermal.ceiling,
    )
