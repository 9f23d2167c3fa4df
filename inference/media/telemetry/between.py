"""The pose at a moment between two fixes."""

from inference.media.metadata import Overrides
from inference.media.metadata.rotation import turn_between

MOST_GUESSED_DEG = 10  # when within a quick turn the camera moved is not known, and no error radius allows for more


def pose_between(before: Overrides, after: Overrides, share: float) -> Overrides:
    """`share` runs from 0 at `before` to 1 at `after`. The caller judges whether the two are close enough in time."""
    nearer, further = (before, after) if share <= 0.5 else (after, before)
    home = nearer.home or further.home or (None, None)
    has_fix = before.fix and after.fix
    yaw = _around(before.yaw, after.yaw, share)
    pitch, roll = _along(before.pitch, after.pitch, share), _around(before.roll, after.roll, share)
    # Tilting through nadir, a gimbal turns yaw and roll by half a circle at once. It never pointed anywhere between.
    if before.roll is not None and after.roll is not None and turn_between(before.roll, after.roll) > 90:
        yaw, pitch, roll = None if yaw is None else nearer.yaw, None if pitch is None else nearer.pitch, nearer.roll
    elif _turn_deg(before, after) * min(share, 1 - share) > MOST_GUESSED_DEG:
        yaw = pitch = roll = None
    return Overrides(
        lat=_along(before.lat, after.lat, share) if has_fix else None,
        lon=_around(before.lon, after.lon, share) if has_fix else None,
        alt_m=_along(before.alt_m, after.alt_m, share),
        height_m=_along(before.height_m, after.height_m, share),
        home_lat=home[0],
        home_lon=home[1],
        yaw=None if yaw is None else yaw % 360,
        pitch=pitch,
        roll=roll,
        hfov=nearer.hfov or further.hfov,
    )


def _turn_deg(before: Overrides, after: Overrides) -> float:
    pairs = [(before.yaw, after.yaw), (before.pitch, after.pitch)]
    return max((turn_between(start, end) for start, end in pairs if start is not None and end is not None), default=0)


def _along(start: float | None, end: float | None, share: float) -> float | None:
    if start is None or end is None:
        return None
    return min(max(start + share * (end - start), min(start, end)), max(start, end))


def _around(start: float | None, end: float | None, share: float) -> float | None:
    """The short way round, as -180 to 180."""
    return None if start is None or end is None else _signed(start + share * _signed(end - start))


def _signed(degrees: float) -> float:
    return degrees if abs(degrees) <= 180 else (degrees + 180) % 360 - 180
