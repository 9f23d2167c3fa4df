"""How far sea level lies above the WGS84 ellipsoid.

`egm96.npz` is EGM96 (NGA and NASA, public domain) in decimetres, every 15 minutes of arc from 90 S, 180 W. Each
value is stored as its difference from the one to the west, which halves the file.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_NODES_PER_DEGREE = 4


@cache
def _decimetres() -> NDArray[np.int16]:
    with np.load(Path(__file__).with_name("egm96.npz")) as archive:
        return np.cumsum(archive["steps"], axis=1, dtype=np.int16)


def geoid_height_m(lat: float, lon: float) -> float:
    """Height above the ellipsoid = height above sea level + this."""
    row, down = divmod(min(lat + 90, 180 - 1e-9) * _NODES_PER_DEGREE, 1)
    column, across = divmod((lon + 180) % 360 * _NODES_PER_DEGREE, 1)
    nodes = _decimetres()[int(row) : int(row) + 2].take([int(column), int(column) + 1], axis=1, mode="wrap")
    return float(np.array([1 - down, down]) @ nodes @ np.array([1 - across, across])) / 10
