"""Camera-sized JPEGs made from the sample data's field pictures, most of which were published small."""

import random
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

SIZES = {"720p": (1280, 720), "1080p": (1920, 1080), "12MP": (4000, 3000)}
FIRE_EVERY = 20
GRAIN = 2.0  # in levels; an enlarged picture has no fine detail, and would decode faster than a camera's
QUALITY = 90


def patrol_sources(data: Path, count: int, clear_sets: Sequence[str] = ("aerial-clear", "drone-clear")) -> list[Path]:
    """Different pictures, of which one in twenty shows fire."""
    chooser = random.Random(0)
    clear = sorted(path for name in clear_sets for path in data.glob(f"field/no_fire/{name}_*"))
    fires = sorted(path for name in ("aerial-fire", "drone-smoke") for path in data.glob(f"field/fire/{name}_*"))
    for paths in (clear, fires):
        chooser.shuffle(paths)
    return [(clear if index % FIRE_EVERY else fires).pop() for index in range(1, count + 1)]


def enlarged(sources: Sequence[Path], size_wh: tuple[int, int], folder: Path) -> list[Path]:
    width, height = size_wh
    folder.mkdir(parents=True, exist_ok=True)
    grain = np.random.default_rng(0).normal(0, GRAIN, (height, width, 1)).round().astype(np.int16)
    for source in sources:
        picture = cv2.resize(np.asarray(cv2.imread(source)), size_wh, interpolation=cv2.INTER_CUBIC)
        grainy = (picture + grain).clip(0, 255).astype(np.uint8)
        cv2.imwrite(folder / source.name, grainy, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])
    return [folder / source.name for source in sources]
