"""Drawn pictures whose right answer is known. No two have the same bytes, or the server would analyse only one."""

import itertools
from collections.abc import Iterable
from functools import cache
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from inference.boxes import Pixels
from monitor.exercise.world.camera import HEIGHT, WIDTH, Camera
from monitor.exercise.world.patrol import Patrol
from monitor.exercise.world.scene import Scene

CLEAR_AT_S, BURNING_AT_S = 2, 12
THERMAL_WH = (640, 512)
GROUND_C, HEAT_C, HEAT_RADIUS_PX = 18, 300, 6
Point = tuple[float, float, float]
"""Metres east, north and up."""

_serial = itertools.count()


def patrol(count: int) -> list[bool]:
    """Which of so many frames show fire: the last, and one in ten."""
    return [(count - index) % 10 == 1 for index in range(count)]


def camera_of(is_burning: bool) -> Camera:
    return Patrol(1).position(0, BURNING_AT_S if is_burning else CLEAR_AT_S).camera


@cache
def view(is_burning: bool) -> Pixels:
    return _scene().photograph(camera_of(is_burning), BURNING_AT_S if is_burning else CLEAR_AT_S)


def visible(is_burning: bool) -> bytes:
    return encoded(Image.fromarray(view(is_burning)), "JPEG", quality=88, comment=str(next(_serial)))


def write_card(folder: Path, count: int) -> dict[str, bool]:
    """Gives each file's name, and whether it shows fire."""
    files = {f"DJI_{index:05}.JPG": is_burning for index, is_burning in enumerate(patrol(count))}
    for name, is_burning in files.items():
        (folder / name).write_bytes(visible(is_burning))
    return files


def thermal(camera: Camera, hot: Iterable[Point]) -> bytes:
    """A TIFF of degrees Celsius."""
    texture = np.random.default_rng(next(_serial)).normal(GROUND_C, 1, (32, 40)).astype(np.float32)
    celsius = cv2.resize(texture, THERMAL_WH, interpolation=cv2.INTER_CUBIC)
    shrink = THERMAL_WH[0] / WIDTH
    for x, y, _ in zip(*camera.project(list(hot)), strict=True):
        centre = round(x * shrink), round((y - HEIGHT / 2) * shrink + THERMAL_WH[1] / 2)
        cv2.circle(celsius, centre, HEAT_RADIUS_PX, (HEAT_C,), cv2.FILLED)
    return encoded(Image.fromarray(celsius), "TIFF")


def looking_down(east: float, north: float) -> Camera:
    """It sees 104 by 83 m."""
    return Camera(east, north, up=80, yaw=0, pitch=-90)


def encoded(picture: Image.Image, file_format: str, **options: object) -> bytes:
    picture.save(file := BytesIO(), file_format, **options)
    return file.getvalue()


@cache
def _scene() -> Scene:
    return Scene(seed=1)
