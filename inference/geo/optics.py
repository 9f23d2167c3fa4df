"""Between pixels of the upright picture and directions in the world (east, north, up)."""

import math
from functools import lru_cache

import numpy as np

from inference.geo.earth import Floats
from inference.media.metadata import Camera, Lens, Pose
from inference.media.metadata.rotation import rotation

# By EXIF orientation: what turns an offset from the centre of the stored picture into one in the upright picture.
_TO_UPRIGHT = {
    1: ((1, 0), (0, 1)),
    2: ((-1, 0), (0, 1)),
    3: ((-1, 0), (0, -1)),
    4: ((1, 0), (0, -1)),
    5: ((0, 1), (1, 0)),
    6: ((0, -1), (1, 0)),
    7: ((0, -1), (-1, 0)),
    8: ((0, 1), (-1, 0)),
}
_NED_TO_ENU = np.array([[0, 1, 0], [1, 0, 0], [0, 0, -1]])


class Optics:
    """A pose's missing angles count as 0."""

    def __init__(self, camera: Camera, pose: Pose) -> None:
        self._lens = camera.lens
        self._centre = np.array(camera.size_wh) / 2
        self._to_upright = np.array(_TO_UPRIGHT[camera.orientation])
        self._to_world = _NED_TO_ENU @ rotation(pose.yaw or 0, pose.pitch or 0, pose.roll or 0)
        if pose.upright:
            self._to_world[:, 1:] = self._to_world[:, 1:] @ self._to_upright
        self.axis: Floats = self._to_world[:, 0]

    def direction(self, x: float, y: float) -> Floats:
        stored = ((x, y) - self._centre) @ self._to_upright
        u, v = (stored - self._lens.centre_offset_xy) / self._lens.focal_xy
        return np.asarray(self._to_world @ _ray_from_image(self._lens, u, v))

    def pixel(self, direction: Floats) -> tuple[float, float]:
        u, v = _image_from_ray(self._lens, *(direction @ self._to_world))
        stored = np.multiply((u, v), self._lens.focal_xy) + self._lens.centre_offset_xy
        x, y = self._to_upright @ stored + self._centre
        return float(x), float(y)


optics_of = lru_cache(maxsize=4)(Optics)


def _image_from_ray(lens: Lens, forward: float, right: float, down: float) -> tuple[float, float]:
    off_axis, around = math.atan2(math.hypot(right, down), forward), math.atan2(down, right)
    radius = float(np.interp(off_axis, *_radial_curve(lens)))
    shift_u, shift_v = _tangential_shift(lens, off_axis, around)
    return radius * math.cos(around) + shift_u, radius * math.sin(around) + shift_v


def _ray_from_image(lens: Lens, u: float, v: float) -> tuple[float, float, float]:
    angles, radii = _radial_curve(lens)
    shift_u = shift_v = 0.0
    for _ in range(5 if any(lens.tangential) else 1):
        off_axis = float(np.interp(math.hypot(u - shift_u, v - shift_v), radii, angles))
        around = math.atan2(v - shift_v, u - shift_u)
        shift_u, shift_v = _tangential_shift(lens, off_axis, around)
    return math.cos(off_axis), math.sin(off_axis) * math.cos(around), math.sin(off_axis) * math.sin(around)


def _tangential_shift(lens: Lens, off_axis: float, around: float) -> tuple[float, float]:
    p1, p2 = lens.tangential
    radius = math.tan(off_axis)
    u, v = radius * math.cos(around), radius * math.sin(around)
    return 2 * p1 * u * v + p2 * (radius**2 + 2 * u * u), p1 * (radius**2 + 2 * v * v) + 2 * p2 * u * v


@lru_cache(maxsize=32)
def _radial_curve(lens: Lens) -> tuple[Floats, Floats]:
    """Angles off the axis, and the image radius of each.

    A table can be read both ways, and can stop where the polynomial folds back. A Phantom 4's does so just outside
    the corners, which is where iterating on it fails to converge.
    """
    if lens.fisheye:
        return np.array([0, math.pi]), np.array([0, math.pi])
    angles = np.radians(np.linspace(0, 89.6, 2048))
    pinhole = np.tan(angles)
    k1, k2, k3 = lens.radial
    radii = pinhole * (1 + k1 * pinhole**2 + k2 * pinhole**4 + k3 * pinhole**6)
    rising = np.logical_and.accumulate(np.diff(radii, prepend=-1) > 0)
    return angles[rising], radii[rising]
