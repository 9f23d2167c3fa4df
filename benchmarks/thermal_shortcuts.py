"""The thermal pictures with their shortcuts swapped over, in three palettes, as a folder for `emberwatch evaluate`.

    python -m benchmarks.thermal_shortcuts THERMAL_FOLDER SPLIT NEW_FOLDER

In the public data only fire frames are dark, tilted and carry a logo. Here they are cropped around the fire, which
leaves out the logo and the border unless the fire is beside them, and their ground is lifted to a daytime grey. The
fire-free frames get all three in their place.
"""

import sys
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont, ImageOps

from inference.boxes import Boxes, areas
from inference.datasets import read_dataset

CROP, DAYTIME_GREY, NIGHT_GREY = 0.5, 100, 35
IRON = np.array(
    [(0, 0, 20), (70, 0, 145), (175, 10, 150), (230, 75, 20), (250, 160, 0), (255, 225, 60), (255, 255, 245)]
)


def without_shortcuts(grey: Image.Image, unit_boxes: Boxes) -> Image.Image:
    x0, y0, x1, y1 = unit_boxes.box(int(areas(unit_boxes.xyxy).argmax()))
    left, top = np.clip([(x0 + x1 - CROP) / 2, (y0 + y1 - CROP) / 2], 0, 1 - CROP)
    window = np.multiply((left, top, left + CROP, top + CROP), grey.size * 2)
    cropped = np.asarray(grey.resize(grey.size, box=tuple(window)), float)
    lift = max(DAYTIME_GREY - np.median(cropped), 0)
    return Image.fromarray((lift + cropped * (1 - lift / 255)).astype(np.uint8))


def with_shortcuts(grey: Image.Image, rng: Generator) -> Image.Image:
    """The warmest things stay white, as a camera's automatic contrast would leave them."""
    levels = np.asarray(ImageOps.autocontrast(grey)) / 255
    gamma = max(np.log(NIGHT_GREY / 255) / np.log(np.median(levels).clip(0.01, 0.99)), 1)
    dark = Image.fromarray((255 * levels**gamma).astype(np.uint8))
    font = ImageFont.load_default(dark.height // 12)
    ImageDraw.Draw(dark).text(
        (0.97 * dark.width, 0.03 * dark.height), "FLIR", 0, font, "ra", stroke_width=1, stroke_fill=200
    )
    return dark.rotate(rng.uniform(-15, 15), Image.Resampling.BILINEAR)


def in_palettes(grey: Image.Image) -> dict[str, Image.Image]:
    iron = np.dstack([np.interp(np.asarray(grey), np.linspace(0, 255, len(IRON)), channel) for channel in IRON.T])
    return {"white-hot": grey, "black-hot": ImageOps.invert(grey), "iron": Image.fromarray(iron.astype(np.uint8))}


def main(source: Path, split: str, target: Path) -> None:
    rng = np.random.default_rng(0)
    for index, picture in enumerate(read_dataset(source, split)):
        grey = Image.fromarray(picture.pixels()).convert("L")
        swapped = without_shortcuts(grey, picture.unit_boxes) if picture.unit_boxes else with_shortcuts(grey, rng)
        (folder := target / ("fire" if picture.has_fire else "no_fire")).mkdir(parents=True, exist_ok=True)
        for variant, image in (("as-is", grey), ("swapped", swapped)):
            for palette, painted in in_palettes(image).items():
                painted.convert("RGB").save(folder / f"{variant}-{palette}_{index:03}.jpg", quality=90)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
