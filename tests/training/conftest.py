import numpy as np
import pytest
from PIL import Image

SIDE = 96


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """A toy problem: orange squares on green noise."""
    root, rng = tmp_path_factory.mktemp("data"), np.random.default_rng(0)
    for split in ("train", "val"):
        for kind in ("images", "labels"):
            (root / "toy" / kind / split).mkdir(parents=True)
        for index in range(20):
            pixels, label = rng.integers((0, 80, 0), (60, 140, 60), (SIDE, SIDE, 3), np.uint8), ""
            if index % 2:
                x, y = rng.integers(20, SIDE - 20, 2)
                pixels[y - 18 : y + 18, x - 18 : x + 18] = 255, 130, 0
                label = f"0 {x / SIDE} {y / SIDE} {36 / SIDE} {36 / SIDE}"
            Image.fromarray(pixels).save(root / "toy/images" / split / f"toy_{index}.png")
            (root / "toy/labels" / split / f"toy_{index}.txt").write_text(label)
    return root
