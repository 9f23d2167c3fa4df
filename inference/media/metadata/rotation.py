"""Yaw, pitch and roll as a rotation from forward-right-down axes to north-east-down, and back."""

import math

import numpy as np
from numpy.typing import NDArray


def rotation(yaw: float, pitch: float, roll: float) -> NDArray[np.float64]:
    (cos_y, sin_y), (cos_p, sin_p), (cos_r, sin_r) = (
        (math.cos(angle), math.sin(angle)) for angle in map(math.radians, (yaw, pitch, roll))
    )
    about_down = np.array([[cos_y, -sin_y, 0], [sin_y, cos_y, 0], [0, 0, 1]])
    about_right = np.array([[cos_p, 0, sin_p], [0, 1, 0], [-sin_p, 0, cos_p]])
    about_forward = np.array([[1, 0, 0], [0, cos_r, -sin_r], [0, sin_r, cos_r]])
    return np.asarray(about_down @ about_right @ about_forward, dtype=np.float64)


def angles(matrix: NDArray[np.float64]) -> tuple[float, float, float]:
    level = math.hypot(matrix[0, 0], matrix[1, 0])
    pitch = math.atan2(-matrix[2, 0], level)
    if level < 1e-9:  # straight up or down, where yaw and roll turn about the same axis
        yaw, roll = math.atan2(-matrix[0, 1], matrix[1, 1]), 0.0
    else:
        yaw, roll = math.atan2(matrix[1, 0], matrix[0, 0]), math.atan2(matrix[2, 1], matrix[2, 2])
    return math.degrees(yaw), math.degrees(pitch), math.degrees(roll)


def turn_between(a_deg: float, b_deg: float) -> float:
    """The smaller angle between two headings."""
    return abs((a_deg - b_deg + 180) % 360 - 180)
