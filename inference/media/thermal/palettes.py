"""The false colours that thermal cameras paint heat with, coldest first.

Makers tune their own versions, so each name has several variants and matching allows some slack.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.media.decoding import Pixels

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_TO_YCBCR = np.array([LUMA, [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]], np.float32).T


@dataclass(frozen=True, eq=False)
class Palette:
    name: str
    colours: Pixels  # 256 x RGB

    def to_intensity(self, rgb: Pixels) -> Pixels:
        if self.name == "rainbow":
            return self.nearest[1][_cells(rgb)]
        # The others brighten steadily, and JPEG keeps brightness sharp where it smears a small hot spot's colour.
        level_of_luma = np.interp(np.arange(256), np.maximum.accumulate(self.colours @ LUMA), np.arange(256))
        return np.asarray(cv2.LUT(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), level_of_luma.round().astype(np.uint8)))

    @cached_property
    def nearest(self) -> tuple[Pixels, Pixels]:
        """For each cell of the colour cube, the distance to the palette and the level that is closest."""
        levels = np.arange(0, 256, 3, dtype=np.uint8)
        centres = (np.indices((32, 32, 32), np.float32).reshape(3, -1).T * 8 + 3.5) @ _TO_YCBCR
        colours = self.colours[levels] @ _TO_YCBCR
        closest = (centres @ colours.T - (colours**2).sum(axis=1) / 2).argmax(axis=1)
        return np.linalg.norm(centres - colours[closest], axis=1).astype(np.uint8), levels[closest]


def _cells(rgb: Pixels) -> NDArray[np.intp]:
    """Each colour's index in a 32 x 32 x 32 cube."""
    red, green, blue = ((rgb[..., channel] >> 3).astype(np.uint16) for channel in range(3))
    return (red << 10 | green << 5 | blue).astype(np.intp)


def _gradient(name: str, stops: str) -> Palette:
    colours = np.frombuffer(bytes.fromhex(stops), np.uint8).reshape(-1, 3)
    positions = np.linspace(0, 255, len(colours))
    channels = [np.interp(np.arange(256), positions, channel) for channel in colours.T]
    return Palette(name, np.stack(channels, axis=1).round().astype(np.uint8))


def _from_opencv(name: str, colour_map: int) -> Palette:
    bgr = np.asarray(cv2.applyColorMap(np.arange(256, dtype=np.uint8), colour_map), np.uint8)
    return Palette(name, bgr.reshape(-1, 3)[:, ::-1])


PALETTES = (
    _gradient("iron", "00000a 100078 51009b 8c009d b80495 d01d78 e03c30 ec5a05 f47c00 fca500 fec80c ffe866 fffff6"),
    _gradient("iron", "000000 20008c 9100a0 cc2850 f06e00 ffb400 ffe650 ffffff"),
    _gradient("iron", "000000 5a00b4 8004ff 9c0db4 b42000 ca3e00 dd6c00 efab00 ffff00"),
    _from_opencv("inferno", cv2.COLORMAP_INFERNO),
    _from_opencv("inferno", cv2.COLORMAP_MAGMA),
    _from_opencv("inferno", cv2.COLORMAP_PLASMA),
    _from_opencv("rainbow", cv2.COLORMAP_JET),
    _from_opencv("rainbow", cv2.COLORMAP_TURBO),
    _gradient("rainbow", "8000ff 4062fa 00b4ec 40ecd4 80ffb4 bfec8e ffb462 ff6232 ff0000"),
    _gradient("rainbow", "000000 0000ff 00ffff 00ff00 ffff00 ff0000 ffffff"),
    _gradient("rainbow", "000020 003c96 0078d2 28a078 a0c814 f0d200 ff8214 ff1e46 ff8278 fff0e6"),
)


def distances(rgb: Pixels) -> Pixels:
    """From each of N colours to each of PALETTES, as N rows."""
    return _distance_table().take(_cells(rgb), axis=0)


@cache
def _distance_table() -> Pixels:
    return np.stack([palette.nearest[0] for palette in PALETTES], axis=1)
