"""Which way the camera looked."""

from typing import NamedTuple

from inference.media.metadata.makers import Angles, Maker, Mount
from inference.media.metadata.rotation import angles, rotation, turn_between
from inference.media.metadata.tags import Tags

_AIRFRAME_AS_CAMERA_DEG = 8.0


class Attitude(NamedTuple):
    yaw: float | None = None
    pitch: float | None = None
    roll: float | None = None
    yaw_doubt_deg: float = 0.0  # on top of the compass's usual error


def read_attitude(tags: Tags, maker: Maker) -> Attitude:
    airframe = _read(tags, maker.airframe) if maker.airframe else Attitude()
    recorded = (_as_camera(_read(tags, source.tag), source, airframe) for source in maker.angles)
    camera = next(filter(None, recorded), Attitude())
    if maker.gimbal_pans or airframe.yaw is None:
        return camera
    if camera.yaw is None:
        return camera._replace(yaw=airframe.yaw, yaw_doubt_deg=_AIRFRAME_AS_CAMERA_DEG)
    # This gimbal faces where the nose does, so when the two headings differ one of them has drifted.
    flipped = turn_between(camera.roll or 0, 0) > 90
    disagreement = turn_between(camera.yaw + 180 * flipped, airframe.yaw)
    return camera._replace(yaw_doubt_deg=0.6 * disagreement)


def _read(tags: Tags, tag: str) -> Attitude:
    yaw, pitch, roll = (tags.number(tag.format(axis), within=(-360, 360)) for axis in ("Yaw", "Pitch", "Roll"))
    return Attitude(yaw, pitch, roll)


def _as_camera(stored: Attitude, source: Angles, airframe: Attitude) -> Attitude | None:
    yaw, pitch, roll = stored.yaw, stored.pitch, source.roll_sign * (stored.roll or 0.0)
    if pitch is None or not (yaw or pitch or roll):  # three zeros are how a Mini 2 says "not recorded"
        return None
    match source.mount:
        case Mount.GIMBAL:
            return Attitude(yaw, pitch, roll)
        case Mount.GIMBAL_FROM_NADIR:
            return Attitude(yaw, pitch - 90, roll)
        case Mount.BELLY:
            heading = yaw
            matrix = rotation(yaw or 0, pitch, roll) @ rotation(0, -90, 0)
        case Mount.ON_AIRFRAME:
            heading = None if yaw is None else airframe.yaw
            matrix = rotation(heading or 0, airframe.pitch or 0, airframe.roll or 0) @ rotation(yaw or 0, pitch, roll)
    yaw, pitch, roll = angles(matrix)
    return Attitude(None if heading is None else yaw, pitch, roll)
