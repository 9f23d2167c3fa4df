"""Boxes and the arithmetic on them. A box is x0, y0, x1, y1 in pixels."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

Box = tuple[float, float, float, float]
Floats = NDArray[np.float32]
Pixels = NDArray[np.uint8]


@dataclass(frozen=True)
class Boxes:
    """Found or labelled boxes; a label has the score 1."""

    xyxy: Floats = field(default_factory=lambda: np.zeros((0, 4), np.float32))
    classes: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    scores: Floats = field(default_factory=lambda: np.zeros(0, np.float32))

    @classmethod
    def one(cls, box: Box, class_index: int) -> Self:
        return cls(np.array([box], np.float32), np.array([class_index]), np.ones(1, np.float32))

    def __len__(self) -> int:
        return len(self.xyxy)

    def __getitem__(self, keep: NDArray[np.generic] | slice) -> "Boxes":
        return Boxes(self.xyxy[keep], self.classes[keep], self.scores[keep])  # type: ignore[index]

    def __add__(self, other: "Boxes") -> "Boxes":
        return Boxes(
            np.concatenate([self.xyxy, other.xyxy]),
            np.concatenate([self.classes, other.classes]),
            np.concatenate([self.scores, other.scores]),
        )

    def box(self, index: int) -> Box:
        x0, y0, x1, y1 = self.xyxy[index].tolist()
        return x0, y0, x1, y1

    def moved(self, scale_xy: tuple[float, float] = (1, 1), shift_xy: tuple[float, float] = (0, 0)) -> "Boxes":
        xyxy = self.xyxy * np.array(scale_xy * 2, np.float32) + np.array(shift_xy * 2, np.float32)
        return Boxes(xyxy, self.classes, self.scores)

    def clipped(self, size_wh: tuple[int, int]) -> "Boxes":
        return Boxes(self.xyxy.clip(0, np.array(size_wh * 2, np.float32)), self.classes, self.scores)


def size_of(pixels: NDArray[np.generic]) -> tuple[int, int]:
    return pixels.shape[1], pixels.shape[0]


def areas(xyxy: Floats) -> Floats:
    return (xyxy[:, 2] - xyxy[:, 0]) * (xyxy[:, 3] - xyxy[:, 1])


def intersections(a_xyxy: Floats, b_xyxy: Floats) -> Floats:
    """The area shared by each box of a (rows) with each box of b (columns)."""
    top_left = np.maximum(a_xyxy[:, None, :2], b_xyxy[None, :, :2])
    bottom_right = np.minimum(a_xyxy[:, None, 2:], b_xyxy[None, :, 2:])
    shared: Floats = (bottom_right - top_left).clip(0).prod(axis=2)
    return shared


def ious(a_xyxy: Floats, b_xyxy: Floats) -> Floats:
    shared = intersections(a_xyxy, b_xyxy)
    return np.asarray(shared / (areas(a_xyxy)[:, None] + areas(b_xyxy) - shared).clip(1e-6), np.float32)


def surroundings(box: Box, size_wh: tuple[int, int]) -> Box:
    """The window in which the verifier looks at a candidate: smoke is told from cloud by what it rises from."""
    x0, y0, x1, y1 = box
    side = max(2.5 * max(x1 - x0, y1 - y0), 0.15 * max(size_wh))
    width, height = min(side, size_wh[0]), min(side, size_wh[1])
    left = min(max((x0 + x1 - width) / 2, 0), size_wh[0] - width)
    top = min(max((y0 + y1 - height) / 2, 0), size_wh[1] - height)
    return left, top, left + width, top + height
