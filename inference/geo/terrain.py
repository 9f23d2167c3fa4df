"""Any number of elevation models as one surface."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inference.geo.earth import Floats
from inference.geo.elevation import ElevationModel
from inference.geo.geoid import geoid_height_m
from inference.media.metadata import Datum


class Heights(NamedTuple):
    metres: Floats  # NaN where no model has data
    sigma_m: Floats


class Terrain:
    """Where models overlap, the finest one with data answers. Raises TerrainError for a file that is of no use."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.models = sorted((ElevationModel(Path(path)) for path in paths), key=lambda model: model.resolution_m)
        self.resolution_m = self.models[0].resolution_m if self.models else math.inf

    def __reduce__(self) -> tuple[type["Terrain"], tuple[list[Path]]]:
        return Terrain, ([model.path for model in self.models],)

    def heights(self, lat: Floats, lon: Floats, datum: Datum = Datum.SEA_LEVEL) -> Heights:
        """For points within sight of each other, over which the geoid is as good as level."""
        metres, sigma_m = np.full((2, len(lat)), np.nan)
        for model in self.models:
            wanted = np.isnan(metres) & model.covers(lat, lon)
            if not wanted.any():
                continue
            metres[wanted], sigma_m[wanted] = model.heights_m(lat[wanted], lon[wanted]), model.sigma_m
            if model.datum not in (None, datum):
                geoid_m = geoid_height_m(lat[0], lon[0])
                metres[wanted] += geoid_m if datum is Datum.ELLIPSOID else -geoid_m
        return Heights(metres, sigma_m)
