"""Heat from a picture that a camera has already rendered. It has no temperatures, only an order of warmth."""

import cv2
import numpy as np

from inference.media.decoding import Pixels
from inference.media.thermal.hints import Hints
from inference.media.thermal.picture import Thermal
from inference.media.thermal.recognition import is_grey, is_sensor_shaped, match_palette

ISOTHERM = 80  # red over blue, in levels


def from_picture(rgb: Pixels, hints: Hints) -> Thermal | None:
    if is_grey(rgb):
        return _from_grey(rgb, hints)
    if match := match_palette(rgb, hints.declared):
        certain = match.certain or hints.declared
        likely = certain or match.likely or is_sensor_shaped(rgb)
        return Thermal(match.palette.to_intensity(rgb), palette=match.palette.name, certain=certain, likely=likely)
    return Thermal(_luma(rgb), polarity_known=False) if hints.declared else None


def _from_grey(rgb: Pixels, hints: Hints) -> Thermal:
    grey = _luma(rgb)
    palette = hints.polarity or _guess_polarity(grey)
    likely = hints.declared or hints.single_channel or is_sensor_shaped(rgb)
    intensity = ~grey if palette == "black-hot" else grey
    if likely:  # "red hot" colours only what is hottest, and red is a dark grey
        intensity[cv2.subtract(rgb[..., 0], rgb[..., 2]) > ISOTHERM] = 255
    return Thermal(
        intensity,
        palette=palette,
        polarity_known=hints.polarity is not None,
        certain=hints.declared,
        likely=likely,
    )


def _guess_polarity(grey: Pixels) -> str:
    """Fire lies much further from the ground's level than anything cold does. Without one, white-hot is usual."""
    darkest, brightest, _, _ = cv2.minMaxLoc(grey)
    ground = float(np.median(grey[::16, ::16]))
    return "black-hot" if ground - darkest > 4 * (brightest - ground) + 64 else "white-hot"


def _luma(rgb: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))
