"""Temperatures from radiometric files, and intensity from palette pictures."""

from inference.media.decoding import Pixels
from inference.media.thermal.picture import Thermal

__all__ = ["Thermal", "from_picture"]


def from_picture(rgb: Pixels, declared: bool = False) -> Thermal | None:
    return Thermal(rgb[..., 1].copy(), polarity_known=False) if declared else None
