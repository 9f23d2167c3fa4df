"""The ground and sky as a camera sees them.

The ground is sampled on a fan: rows at growing depths ahead of the camera, columns in vertical planes through it. Along
a column, a sample is seen if it rises above all nearer ones, so hills and trees hide what is behind them with no ray
marching. Directions are slopes, across and down, per metre of level depth.
"""

import itertools
import math

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.boxes import Floats, Pixels
from monitor.exercise.world import cover
from monitor.exercise.world.camera import HEIGHT, WIDTH, Camera
from monitor.exercise.world.fire import Fire
from monitor.exercise.world.land import REACH_M, Land
from monitor.exercise.world.noise import mix, ramp, rgb

DEPTHS, COLUMNS = 960, 1280
COARSE = 4  # what changes slowly is worked out on a fan this much smaller
HIGHEST_NEARBY_M = 30
VISIBILITY_M = 3800
HAZE, HORIZON, ZENITH = rgb(158, 177, 198), rgb(208, 219, 229), rgb(128, 170, 220)
WATER, CHAR = rgb(66, 96, 114), rgb(30, 19, 17)


def draw_landscape(camera: Camera, land: Land, tiles: list[Pixels], fire: Fire, time_s: float) -> Pixels:
    """For a camera pitched no more than about 45 degrees down."""
    across, down = _slopes(camera)
    slopes = np.linspace(across[-1, 0], across[-1, -1], COLUMNS, dtype=np.float32)
    nearest_m = (camera.up - HIGHEST_NEARBY_M) / down[-1]
    depths = np.linspace(nearest_m**-0.3, REACH_M**-0.3, DEPTHS, dtype=np.float32) ** (-1 / 0.3)
    colours, height_m = _ground(camera, land, tiles, fire, time_s, depths, slopes)

    # Each sample's row in a picture whose rows are evenly spaced slopes, and from that, what each row shows.
    rows_per_slope = (HEIGHT - 1) / float(down[-1] - down[0])
    rows = (camera.up - height_m) * (rows_per_slope / depths)[:, None] - float(down[0] * rows_per_slope - 1)
    shown = _first_reaching(np.clip(rows, 0, HEIGHT, out=rows).astype(np.int16))
    column = (across - slopes[0]) * ((COLUMNS - 1) / (slopes[-1] - slopes[0]))
    row = np.repeat(((down - down[0]) * rows_per_slope)[:, None], WIDTH, axis=1)
    depth = cv2.remap(shown, column, row, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    picture = cv2.cvtColor(cv2.remap(colours, column, depth, cv2.INTER_LINEAR), cv2.COLOR_RGBA2RGB)

    shades = mix(HORIZON, ZENITH, ramp(down, -0.02, -0.25)).astype(np.uint8)[:, None]
    sky = cv2.resize(shades, (WIDTH, HEIGHT), interpolation=cv2.INTER_NEAREST)
    return np.asarray(cv2.copyTo(sky, (depth > DEPTHS - 1).view(np.uint8), picture), np.uint8)


def _slopes(camera: Camera) -> tuple[Floats, Floats]:
    """Across, for each pixel, and down, for each row of them."""
    x, y = ((np.arange(size, dtype=np.float32) + 0.5 - size / 2) / camera.focal_px for size in (WIDTH, HEIGHT))
    sin, cos = math.sin(math.radians(camera.pitch)), math.cos(math.radians(camera.pitch))
    ahead = cos + y * sin
    return np.asarray(x / ahead[:, None], np.float32), np.asarray((y * cos - sin) / ahead, np.float32)


def _fan(camera: Camera, depths: Floats, slopes: Floats, unit_m: float = 1) -> tuple[Floats, Floats]:
    sin, cos = math.sin(math.radians(camera.yaw)), math.cos(math.radians(camera.yaw))
    ahead = depths[:, None] / unit_m
    east = ahead * (sin + slopes * cos) + camera.east / unit_m
    north = ahead * (cos - slopes * sin) + camera.north / unit_m
    return np.asarray(east, np.float32), np.asarray(north, np.float32)


def _ground(
    camera: Camera, land: Land, tiles: list[Pixels], fire: Fire, time_s: float, depths: Floats, slopes: Floats
) -> tuple[Pixels, Floats]:
    """The colour and height of every sample of the fan."""
    coarse_depths = depths.reshape(-1, COARSE).mean(axis=1)
    east, north = _fan(camera, coarse_depths, slopes.reshape(-1, COARSE).mean(axis=1))
    surface_m, sunlight, water = land.survey(east, north)
    burnt, shadow = fire.marks(east, north, time_s)
    clear = np.exp(-coarse_depths / VISIBILITY_M)[:, None]
    gain = sunlight * (1 - water) * (1 - 0.85 * burnt) * (1 - 0.4 * shadow) * clear
    added = [
        (wet * water + char * burnt) * clear + haze * (1 - clear)
        for wet, char, haze in zip(WATER, CHAR, HAZE, strict=True)
    ]

    def enlarged(layers: list[Floats], scale: float) -> Pixels:
        return np.asarray(cv2.resize(cv2.convertScaleAbs(cv2.merge(layers), alpha=scale), (COLUMNS, DEPTHS)), np.uint8)

    standing = (1 - water) * (1 - 0.7 * burnt)
    colours = cv2.multiply(_cover(camera, tiles, depths, slopes), enlarged([gain] * 3 + [standing], 128), scale=1 / 128)
    colours = cv2.add(colours, enlarged([*added, np.zeros_like(gain)], 1))
    canopy_m = cv2.extractChannel(colours, 3) * np.float32(cover.HEIGHT_STEP_M)
    return np.asarray(colours, np.uint8), np.asarray(cv2.resize(surface_m, (COLUMNS, DEPTHS)) + canopy_m, np.float32)


def _cover(camera: Camera, tiles: list[Pixels], depths: Floats, slopes: Floats) -> Pixels:
    """Further rows read smaller tiles, or distant trees would sparkle."""
    levels = np.clip(np.log2(depths / camera.focal_px / cover.TEXEL_M) + 0.5, 0, len(tiles) - 1).astype(int)
    bands = []
    for level in np.unique(levels).tolist():
        in_tiles = _fan(camera, depths[levels == level], slopes, cover.SIDE * cover.TEXEL_M)
        # Wrapped here, because OpenCV is several times slower at it.
        x, y = ((each - np.rint(each) + 0.5) * len(tiles[level]) for each in in_tiles)
        bands.append(cv2.remap(tiles[level], x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP))
    return np.concatenate(bands)


def _first_reaching(rows: NDArray[np.int16]) -> Floats:
    """For each row and column of a picture, the nearest depth whose sample reaches up to it; DEPTHS if none does."""
    first = np.full((HEIGHT + 1) * COLUMNS, DEPTHS, np.int16)
    columns = np.arange(COLUMNS)
    for depth in reversed(range(DEPTHS)):  # so that nearer samples overwrite further ones
        first[rows[depth] * np.intp(COLUMNS) + columns] = depth
    lines = first.reshape(-1, COLUMNS)
    for above, line in itertools.pairwise(lines):
        np.minimum(above, line, out=line)
    return lines[:HEIGHT].astype(np.float32)
