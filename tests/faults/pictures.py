"""Small pictures whose results are known. Each is its name, its bytes and its upload fields."""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

POISONED = {"PYTHONPATH": str(Path(__file__).with_name("poison"))}
NADIR = {"height_m": 60, "yaw": 0, "pitch": -90, "roll": 0, "hfov": 40}


def cool(serial):
    return _tiff(f"cool-{serial}", _ground(serial), lat=38.0)


def hot(serial, fire):
    """One hotspot, of the fire with that number. Fires are 3 km apart."""
    celsius = _ground(serial)
    celsius[29:35, 37:43] += 400
    return _tiff(f"fire-{fire}-{serial}", celsius, lat=round(39 + 0.03 * fire, 5))


def poisonous(serial, effect):
    """Sound, but for a decoder that is POISONED: `crash` or `hang`."""
    Image.new("RGB", (64, 48), "green").save(encoded := BytesIO(), "JPEG", comment=f"{effect} {serial}")
    return f"poison-{effect}-{serial}", encoded.getvalue(), {}


def _ground(serial):
    return np.random.default_rng(serial).normal(18, 1, (64, 80)).astype(np.float32)


def _tiff(name, celsius, lat):
    Image.fromarray(celsius).save(encoded := BytesIO(), "TIFF")
    return name, encoded.getvalue(), {"lat": lat, "lon": -8.4, **NADIR}
