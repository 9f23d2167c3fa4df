"""Pictures, archives and packages made to order."""

import io
import json
import zipfile

import numpy as np
from PIL import Image

from inference.serving.package import CARD_FILE, SHIPPED_PACKAGES


def picture(seed, size_wh=(96, 72), burning=False):
    """Each seed gives another scene."""
    coarse = np.random.default_rng(seed).integers((0, 60, 0), (90, 200, 90), (8, 8, 3), np.uint8)
    image = Image.fromarray(coarse).resize(size_wh)
    if burning:
        image.paste((255, 130, 0), (44, 32, 52, 40))
    image.save(encoded := io.BytesIO(), "JPEG")
    return encoded.getvalue()


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def toy_dataset(count=24):
    files = {"data.yaml": "names: [fire]"}
    for index in range(count):
        files[f"images/{index}.jpg"] = picture(index, burning=index % 2)
        files[f"labels/{index}.txt"] = "0 0.5 0.5 0.1 0.12" if index % 2 else ""
    return files


def package(name, **thresholds):
    """The files of a shipped package, with other thresholds."""
    files = {path.name: path.read_bytes() for path in (SHIPPED_PACKAGES / name).iterdir()}
    card = json.loads(files[CARD_FILE])
    card["thresholds"] |= thresholds
    return files | {CARD_FILE: json.dumps(card).encode()}
