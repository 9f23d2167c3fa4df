"""A flight's fixes, looked up by the time into a video."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from pydantic import ValidationError

from inference.media.metadata import Overrides
from inference.media.telemetry.between import pose_between
from inference.media.telemetry.fix import Fix

STEP_S = 0.09  # receivers give ten fixes a second, however many cues repeat them
LONGEST_GAP_S = 2.5  # one lost cue, where they come each second
FRESH_S = 1.0

_POSE_FIELDS = ("lat", "lon", "alt_m", "height_m", "home_lat", "home_lon", "yaw", "pitch", "roll")


class Track:
    def __init__(self, fixes: Iterable[Fix]) -> None:
        self._fixes = sorted((fix for fix in fixes if fix.offset_s is not None), key=_offset)
        self._clocked = [fix for fix in self._fixes if fix.clock and 2000 < fix.clock.year < 2200]

    def has_position(self, at_s: float) -> bool:
        fixes = self._usable(at_s)
        return bool(fixes) and fixes[0].lat is not None

    def pose_at(self, at_s: float) -> Overrides:
        match self._usable(at_s):
            case [before, after]:
                share = (at_s - _offset(before)) / (_offset(after) - _offset(before))
                return pose_between(_as_pose(before), _as_pose(after), share)
            case [only]:
                return _as_pose(only)
        return Overrides()

    def lens_at(self, at_s: float) -> tuple[float | None, float | None]:
        """The 35 mm equivalent focal length and the digital zoom."""
        fix = _nearest(self._usable(at_s), at_s) or Fix()
        return fix.focal_35mm, fix.zoom

    def clock_at(self, at_s: float) -> datetime | None:
        """Unlike a position, a clock can be carried over any gap."""
        fix = _nearest(_neighbours(self._clocked, at_s), at_s)
        return fix.clock + timedelta(seconds=at_s - _offset(fix)) if fix and fix.clock else None

    def _usable(self, at_s: float) -> Sequence[Fix]:
        """The two fixes to interpolate between, or one that is fresh enough, or none."""
        pair = _neighbours(self._fixes, at_s)
        is_close = len(pair) == 2 and _offset(pair[1]) - _offset(pair[0]) <= LONGEST_GAP_S
        if is_close and all(fix.lat is not None for fix in pair):
            return pair
        nearest = _nearest(pair, at_s)
        return [nearest] if nearest and abs(_offset(nearest) - at_s) <= FRESH_S else []


def _offset(fix: Fix) -> float:
    return fix.offset_s or 0.0


def _neighbours(fixes: Sequence[Fix], at_s: float) -> Sequence[Fix]:
    following = bisect_right(fixes, at_s, key=_offset)
    return fixes[max(following - 1, 0) : following + 1]


def _nearest(fixes: Sequence[Fix], at_s: float) -> Fix | None:
    return min(fixes, key=lambda fix: abs(_offset(fix) - at_s), default=None)


def _as_pose(fix: Fix) -> Overrides:
    fields = {name: getattr(fix, name) for name in _POSE_FIELDS}
    if fix.alt_doubtful:
        fields["alt_m"] = None
    if not (fix.yaw or fix.pitch or fix.roll):  # three zeros mean "not recorded", as in a still
        fields |= {"yaw": None, "pitch": None, "roll": None}
    try:
        return Overrides(**fields)
    except ValidationError as impossible:
        return Overrides(**fields | {str(error["loc"][0]): None for error in impossible.errors()})
