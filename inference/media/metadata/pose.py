"""The file's position and attitude, corrected by what the sender says, and how far to trust the result."""

import math
from dataclasses import replace

from inference.media.metadata.attitude import read_attitude
from inference.media.metadata.makers import Maker
from inference.media.metadata.overrides import Overrides
from inference.media.metadata.position import read_altitude, read_fix, read_height, read_laser
from inference.media.metadata.tags import Tags
from inference.media.metadata.types import Accuracy, Datum, Laser, Pose

# By RtkFlag, from the lowest value that means: a fixed solution, a float one, and the receiver with no corrections.
_RTK = (
    (50, Accuracy(position_m=0.5, alt_m=0.3, yaw_deg=2)),
    (32, Accuracy(position_m=1, alt_m=1.5, yaw_deg=2)),
    (16, Accuracy()),
)
_VOID_FIX_M = 50.0
_SAME_PLACE_DEG = 1e-4


def read_pose(tags: Tags, maker: Maker, form: Overrides) -> Pose | None:
    recorded_fix = read_fix(tags, maker)
    fix = form.fix or recorded_fix
    if fix is None:
        return None
    attitude = read_attitude(tags, maker)
    yaw = attitude.yaw if form.yaw is None else form.yaw
    pose = Pose(
        *fix,
        height_m=read_height(tags, maker),
        datum=maker.datum,
        yaw=None if yaw is None else yaw % 360,
        pitch=attitude.pitch if form.pitch is None else form.pitch,
        roll=attitude.roll if form.roll is None else form.roll,
        upright=form.roll is not None or attitude.roll is None,
        accuracy=maker.accuracy,
    )
    if recorded_fix and math.dist(fix, recorded_fix) < _SAME_PLACE_DEG:
        pose = _with_what_the_fix_vouches_for(pose, tags, maker)
    if form.yaw is None:
        yaw_deg = math.hypot(pose.accuracy.yaw_deg, attitude.yaw_doubt_deg)
        pose = replace(pose, accuracy=replace(pose.accuracy, yaw_deg=yaw_deg))
    return _without_stale_laser(_with_given_heights(pose, form), form)


def _with_what_the_fix_vouches_for(pose: Pose, tags: Tags, maker: Maker) -> Pose:
    pose = replace(pose, alt_m=read_altitude(tags, maker), laser=read_laser(tags, maker))
    flag = tags.number(*maker.named("RtkFlag"), within=(0, 99)) or 0  # cameras without RTK write 0
    for lowest_flag, accuracy in _RTK:
        if flag >= lowest_flag:
            return replace(pose, datum=Datum.ELLIPSOID, accuracy=accuracy)
    if tags.text("GPSStatus") == "V" or tags.text(*maker.named("GpsStatus")) == "Invalid":
        return replace(pose, accuracy=replace(pose.accuracy, position_m=_VOID_FIX_M, alt_m=_VOID_FIX_M))
    return pose


def _with_given_heights(pose: Pose, form: Overrides) -> Pose:
    if form.home:
        pose = replace(pose, home_lat=form.home_lat, home_lon=form.home_lon)
    if form.height_m is not None:
        pose = replace(pose, height_m=form.height_m, alt_m=None)
    if form.alt_m is not None:
        accuracy = replace(pose.accuracy, alt_m=Accuracy().alt_m)
        pose = replace(pose, alt_m=form.alt_m, datum=Datum.SEA_LEVEL, accuracy=accuracy)
    return pose


def _without_stale_laser(pose: Pose, form: Overrides) -> Pose:
    if pose.laser is None or (form.alt_m, form.height_m, form.pitch) != (None, None, None):
        return replace(pose, laser=None)
    if form.yaw is not None or form.fix:  # the range still holds, but not the spot that was worked out from it
        return replace(pose, laser=Laser(pose.laser.range_m))
    return pose
