"""Tell a thermal camera's false colours from a photograph.

Both mistakes are costly: a warm field in iron looks like flame, and a fire at night is black, red, orange and
yellow, much as iron is. They differ in the cold: false colours get there through vivid purple (rainbow through
vivid green), where firelight fades through brown.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.media.decoding import Pixels
from inference.media.thermal.palettes import LUMA, PALETTES, Palette, distances

# Distances from a palette, in YCbCr steps.
EXACT = 10  # the same palette, after JPEG
NEAR = 30  # another maker's version of it

SENSOR_ASPECT = 5 / 4  # 640 x 512 and its relatives; no visible-light camera has it
VIVID = 4.0  # infrared leaking into a cheap camera turns a fire purple too, but stays below this
BLACK = 40  # no channel above this: too dark for its colour to mean anything
NEUTRAL = 8  # channels no further apart than this: grey


@dataclass(frozen=True)
class Match:
    palette: Palette
    certain: bool
    likely: bool = False


def match_palette(rgb: Pixels, declared: bool = False) -> Match | None:
    """The palette a picture was painted in. One `declared` thermal need only fit, not prove that it is no photo."""
    glance = _sample(rgb, 24)
    if _share(distances(glance) <= NEAR).max() < 0.6:
        return None

    sparse = _share(_is_lit(glance)) < 0.3
    sample = _sample(rgb, 256 if sparse else 64)
    coloured = sample[_is_lit(sample) & ~_is_neutral(sample)]  # which leaves out text, logos and black borders
    if len(coloured) < 30:
        return _match_cold_end(glance)

    distance = distances(coloured)
    best = int(np.square(np.minimum(distance, 2 * NEAR), dtype=np.float32).mean(axis=0).argmin())
    palette, near = PALETTES[best], distance[:, best] <= NEAR
    if _share(near) < 0.8:
        return _match_cold_end(glance)

    exact = _share(distance[:, best] <= EXACT) >= 0.9 and np.std(coloured @ LUMA) >= 4
    # In a dark picture a few violet lamps must not be enough, and every real hot spot has a cooler rim.
    vividness = np.quantile(_vividness(coloured, palette) * near, 0.75 if sparse else 0.98)
    if declared or exact or vividness >= VIVID:
        # Underexposed, a photograph of a fire at dusk can be as vivid as iron.
        certain = declared or bool(exact) or palette.name == "rainbow" or is_sensor_shaped(rgb)
        return Match(palette, certain, likely=True)
    return Match(palette, certain=False) if vividness >= VIVID / 2 else _match_cold_end(glance)


def is_grey(rgb: Pixels) -> bool:
    """Leaves room for an overlay, and for cameras that colour only the hottest spots."""
    sample = _sample(rgb, 24)
    neutral, lit = _is_neutral(sample), _is_lit(sample)
    return bool(_share(neutral) >= 0.85 and (lit & ~neutral).sum() <= 0.15 * lit.sum())


def is_sensor_shaped(rgb: Pixels) -> bool:
    short, long = sorted(rgb.shape[:2])
    return bool(long == short * SENSOR_ASPECT)


def _match_cold_end(sample: Pixels) -> Match | None:
    """Scaled to one tiny fire, a picture is nearly all the palette's first blue. So might a dusk photo be."""
    blue = sample[:, 2] > sample[:, :2].max(axis=1).astype(np.int16) + NEUTRAL
    fit = _share((distances(sample) <= EXACT) & blue[:, None])
    return Match(PALETTES[int(fit.argmax())], certain=False) if fit.max() >= 0.85 else None


def _vividness(colours: Pixels, palette: Palette) -> NDArray[np.float32]:
    """How many times a colour's telltale channel outweighs the one that real light would bring with it."""
    red, green, blue = colours.T.astype(np.float32)
    if palette.name == "rainbow":
        pure_green, pure_blue = green / (red + 10) * (green > np.maximum(blue, 150)), blue / (red + green + 20)
        return np.asarray(np.maximum(pure_green, pure_blue))
    return np.asarray(blue / (green + 5) * (red > green))


def _sample(rgb: Pixels, side: int) -> Pixels:
    return np.asarray(cv2.resize(rgb, (side, side), interpolation=cv2.INTER_NEAREST_EXACT), np.uint8).reshape(-1, 3)


def _is_lit(colours: Pixels) -> NDArray[np.bool_]:
    red, green, blue = colours.T
    return np.asarray(np.maximum(np.maximum(red, green), blue) > BLACK)


def _is_neutral(colours: Pixels) -> NDArray[np.bool_]:
    red, green, blue = colours.T
    return np.asarray(np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue) <= NEUTRAL)


def _share(mask: NDArray[np.bool_]) -> NDArray[np.float64]:
    return np.asarray(np.count_nonzero(mask, axis=0) / len(mask))
