"""Flame and heat from many frames as separate places on the ground, and the outline around them.

All of one frame's positions are off by nearly the same amount, which may be more than the gap between two stumps. So
a frame is first slid to where its pattern fits the known spots best, and only then matched to them one to one.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from inference.geo.earth import Floats, Place
from inference.geo.plane import to_degrees

SMALLEST_M = 1.5
BRIDGED_GAP_M = 20  # spots closer than this share an outline
_TWIST = 0.12  # how far a compass error bends a pattern, for each metre across it
_SHIFTS_TRIED = 48
_MUCH_SURER = 0.7
_SIZE_WEIGHT = 3  # a size is known far better than a position, so a whole fire is not taken for a speck beside it
_NEW_RADIUS_SHARE = 0.2  # boxes vary from frame to frame, so one large one must not look like growth


@dataclass(frozen=True)
class Patch:
    """Flame or heat on the ground, as one frame or `count` of them showed it."""

    lat: float
    lon: float
    error_m: float
    radius_m: float = 0.0
    peak_c: float | None = None
    count: int = 1


class Spots:
    def __init__(self, spots: Iterable[Patch] = ()) -> None:
        self.spots = list(spots)

    def add(self, patches: Sequence[Patch], slack: float = 1.0) -> list[int]:
        """Takes the patches of one frame, and gives the index of each one's spot. `slack` widens their errors."""
        matches, shift = self._match(patches, slack) if patches and self.spots else ({}, np.zeros(2))
        inherited_m = min((self.spots[spot].error_m for spot in matches.values()), default=0)
        for spot in (known := set(matches.values())):
            pieces = [patches[index] for index in matches if matches[index] == spot]
            self.spots[spot] = _joined(self.spots[spot], _whole(pieces))
        for index, patch in enumerate(patches):
            if index in matches:
                continue
            if len(known) > 1 and patch.error_m >= _MUCH_SURER * inherited_m:  # keep the pattern in one piece
                lat, lon = Place(patch.lat, patch.lon).at(*shift)
                patch = replace(patch, lat=lat, lon=lon, error_m=max(patch.error_m, inherited_m))
            self.spots.append(patch)
        new = iter(range(len(self.spots) - len(patches) + len(matches), len(self.spots)))
        return [matches[index] if index in matches else next(new) for index in range(len(patches))]

    def _match(self, patches: Sequence[Patch], slack: float) -> tuple[dict[int, int], Floats]:
        origin = Place(patches[0].lat, patches[0].lon)
        (seen, seen_errors, seen_radii), (known, errors, radii) = _arrays(patches, origin), _arrays(self.spots, origin)
        offsets = known[None] - seen[:, None]
        doubt, size = np.hypot.outer(seen_errors, errors), np.maximum.outer(seen_radii, radii) + SMALLEST_M
        gaps = np.linalg.norm(offsets, axis=2)
        possible = gaps <= slack * doubt + size
        unlike = _SIZE_WEIGHT * abs(np.subtract.outer(seen_radii, radii))

        matches: dict[int, int] = {}
        shift, misses, most = np.zeros(2), gaps, 0
        likeliest = np.argsort((gaps + unlike)[possible], kind="stable")[:_SHIFTS_TRIED]
        for anchor, spot in np.argwhere(possible)[likeliest]:
            left = np.linalg.norm(offsets - offsets[anchor, spot], axis=2)
            across = np.linalg.norm(seen - seen[anchor], axis=1, keepdims=True)
            fitting = _pairs(left, possible & (left <= size + _TWIST * across))
            if len(fitting) > most:
                matches, shift, misses, most = fitting, offsets[anchor, spot], left, len(fitting)

        possible[list(matches)] = False
        inside = possible & (misses <= np.add.outer(seen_radii, radii))  # pieces of what was seen as one
        possible[:, list(matches.values())] = False
        within = {int(patch): int(spot) for patch, spot in np.argwhere(inside)}
        return within | _pairs(misses, possible) | matches, shift


def outline_of(spots: Sequence[Patch]) -> shapely.MultiPolygon:
    """In longitude and latitude."""
    if not spots:
        return shapely.MultiPolygon()
    origin = Place(spots[0].lat, spots[0].lon)
    centres, _, radii = _arrays(spots, origin)
    grown = shapely.buffer(shapely.points(centres), radii.clip(min=SMALLEST_M) + BRIDGED_GAP_M / 2, quad_segs=8)
    outline = shapely.union_all(grown).buffer(-BRIDGED_GAP_M / 2, quad_segs=4).simplify(0.3)
    return shapely.MultiPolygon(list(shapely.get_parts(to_degrees(outline, origin))))


def _pairs(costs: Floats, allowed: np.typing.NDArray[np.bool_]) -> dict[int, int]:
    """One to one, the closest first."""
    pairs: dict[int, int] = {}
    for row, column in np.argwhere(allowed)[np.argsort(costs[allowed], kind="stable")].tolist():
        if row not in pairs and column not in pairs.values():
            pairs[row] = column
    return pairs


def _whole(pieces: Sequence[Patch]) -> Patch:
    largest = max(pieces, key=lambda piece: piece.radius_m)
    return replace(largest, radius_m=math.hypot(*(piece.radius_m for piece in pieces)), peak_c=_peak_c(pieces))


def _peak_c(patches: Iterable[Patch]) -> float | None:
    return max((each.peak_c for each in patches if each.peak_c is not None), default=None)


def _joined(spot: Patch, patch: Patch) -> Patch:
    placed = patch if patch.error_m < _MUCH_SURER * spot.error_m else spot
    return replace(
        placed,
        radius_m=spot.radius_m + max(_NEW_RADIUS_SHARE, 1 / (spot.count + 1)) * (patch.radius_m - spot.radius_m),
        peak_c=_peak_c([spot, patch]),
        count=spot.count + patch.count,
    )


def _arrays(patches: Sequence[Patch], origin: Place) -> tuple[Floats, Floats, Floats]:
    rows = np.array([(*origin.offset_to(each.lat, each.lon), each.error_m, each.radius_m) for each in patches])
    return rows[:, :2], rows[:, 2], rows[:, 3]
