"""A dataset in YOLO's layout. Half of its pictures have a flame-coloured patch, and no two look alike."""

from io import BytesIO
from zipfile import ZipFile

import numpy as np
from PIL import Image, ImageDraw

from monitor.bench.inputs.frames import encoded

SIZE_WH, PATCH = (640, 480), 0.2


def yolo_archive(pictures: int) -> bytes:
    random = np.random.default_rng(0)
    with ZipFile(file := BytesIO(), "w") as archive:
        archive.writestr("data.yaml", "train: images/train\nnames: [fire, smoke]\n")
        for index in range(pictures):
            picture = Image.fromarray(random.integers(0, 160, (9, 12, 3), np.uint8)).resize(SIZE_WH)
            label, centre = "", random.uniform(PATCH, 1 - PATCH, 2)
            if index % 2 == 0:
                box = (np.array([centre - PATCH / 2, centre + PATCH / 2]) * SIZE_WH).ravel().tolist()
                ImageDraw.Draw(picture).ellipse(box, "orange")
                label = f"0 {centre[0]} {centre[1]} {PATCH} {PATCH}\n"
            archive.writestr(f"images/train/{index}.jpg", encoded(picture, "JPEG"))
            archive.writestr(f"labels/train/{index}.txt", label)
    return file.getvalue()
