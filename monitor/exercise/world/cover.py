"""What grows on the land, as one tile that repeats: forest, clearings and tracks."""

import cv2
import numpy as np
from numpy.random import Generator

from inference.boxes import Floats, Pixels
from monitor.exercise.world.noise import fractal, mix, ramp, rgb

SIDE, TEXEL_M = 2048, 0.5
HEIGHT_STEP_M = 0.1
TREE_SPACING = 11  # texels
GRASS, STRAW, DIRT, LITTER = rgb(108, 118, 68), rgb(158, 148, 96), rgb(190, 170, 134), rgb(62, 68, 40)
PINE, OAK, DRY = rgb(52, 72, 46), rgb(84, 100, 52), rgb(112, 106, 66)


def grow(rng: Generator) -> list[Pixels]:
    """RGB, with the canopy's height as a fourth channel, at full size and at each half of it."""
    openness, tracks = fractal(rng, SIDE // 4, 8, 5, 0.55), _tracks(rng)
    ground = mix(GRASS, STRAW, ramp(fractal(rng, SIDE // 4, 16, 6, 0.75), -1.5, 1.5))
    ground = mix(mix(LITTER, ground, ramp(openness, 0.3, 0.9)), DIRT, ramp(tracks, 0.35, 0.6))
    cover = np.asarray(cv2.resize(ground.astype(np.uint8), (SIDE, SIDE)))

    leaves = np.tile(fractal(rng, SIDE // 4, 256, 2, 0.6), (4, 4))
    density = (1.01 - ramp(openness, 0.4, 1.0)) * (cv2.dilate(tracks, np.ones((3, 3))) < 0.2)
    height_m, foliage = _trees(rng, density, leaves)
    cv2.copyTo(foliage, (height_m > 0).view(np.uint8), cover)
    light = cv2.convertScaleAbs(_light(height_m) * (1 + 0.11 * leaves), alpha=128)
    lit = cv2.multiply(cover, cv2.merge([light] * 3), scale=1 / 128)

    levels = [np.dstack([lit, cv2.convertScaleAbs(height_m, alpha=1 / HEIGHT_STEP_M)])]
    while len(levels) < 5:
        levels.append(cv2.resize(levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return [np.asarray(level, np.uint8) for level in levels]


def _tracks(rng: Generator) -> Floats:
    """One each way across the tile, ending where it began so that it joins the next."""
    side = SIDE // 4
    along, tracks = np.arange(side + 1), np.zeros((side, side), np.uint8)
    for order in (1, -1):
        bends = sum(70 / n**1.5 * np.sin(2 * np.pi * (n * along / side + rng.random())) for n in range(1, 6))
        points = np.column_stack([along, np.add(bends, side / 2)])[:, ::order]
        cv2.polylines(tracks, [np.ascontiguousarray(points * 16, np.int32)], False, 255, 2, cv2.LINE_AA, shift=4)
    return np.asarray(cv2.GaussianBlur(tracks.astype(np.float32) / 255, (0, 0), 1), np.float32)


def _trees(rng: Generator, density: Floats, leaves: Floats) -> tuple[Floats, Pixels]:
    """Every texel belongs to the nearest trunk, and takes its height from how far out on that crown it is."""
    trunks = np.mgrid[:SIDE:TREE_SPACING, :SIDE:TREE_SPACING].reshape(2, -1)
    rows, columns = (trunks + rng.integers(0, TREE_SPACING - 1, trunks.shape)) % SIDE
    stands = rng.random(len(rows)) < density[rows // 4, columns // 4]
    bare = np.ones((SIDE, SIDE), np.uint8)
    bare[rows[stands], columns[stands]] = 0
    distance, labels = cv2.distanceTransformWithLabels(bare, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)

    rows, columns = np.nonzero(bare == 0)  # in the order of the labels, which start at 1
    tree = np.asarray(labels, np.int32) - 1
    luck = rng.random((4, len(rows)), dtype=np.float32)
    is_oak = fractal(rng, 64, 8, 3)[rows // 32, columns // 32] + 2 * luck[0] > 1.1
    size = 0.65 + 0.5 * luck[1]
    colours = mix(mix(PINE, OAK, is_oak * (0.5 + 0.5 * luck[2])), DRY, luck[3] ** 8) * (0.8 + 0.4 * luck[2, :, None])

    out = np.maximum(distance + leaves, 0) / (size * np.where(is_oak, 9, 7).astype(np.float32)).take(tree)
    pointed = np.where(is_oak, 0, 0.85).astype(np.float32).take(tree)
    crown = np.maximum(1 - out * (pointed + (1 - pointed) * out * out), 0)
    return crown * (size * (13 - 5 * is_oak.astype(np.float32))).take(tree), colours.astype(np.uint8).take(tree, axis=0)


def _light(height_m: Floats) -> Floats:
    """With the sun in the south-west: lit sides, dark gaps between crowns, and cast shadows."""
    facing = np.clip(height_m - np.roll(height_m, (1, 1), (0, 1)), -3, 3)
    exposed = np.clip(height_m - cv2.blur(height_m, (15, 15)), -5, 4)
    shade = height_m
    for step in (2, 4, 8):
        shade = np.maximum(shade, np.roll(shade, (step, step), (0, 1)) - step * 0.9)
    return np.asarray((1.02 + 0.07 * facing + 0.06 * exposed) * (1 - 0.42 * ramp(shade - height_m, 0, 2)), np.float32)
