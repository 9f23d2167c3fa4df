"""Lens calibrations that cameras write into XMP, scaled to the picture as it is now."""

import math

from inference.media.metadata.makers import Maker
from inference.media.metadata.sensors import is_thermal
from inference.media.metadata.tags import Tags
from inference.media.metadata.types import Lens

_PIXELS = (16, 100_000)
_WIDEST_THERMAL_PX = 1400


def read_calibration(tags: Tags, maker: Maker, size_wh: tuple[int, int]) -> Lens | None:
    lens = _in_pixels(tags, maker, size_wh) or _in_millimetres(tags, size_wh)
    return lens if lens and _is_plausible(lens, size_wh) else None


def _in_pixels(tags: Tags, maker: Maker, size_wh: tuple[int, int]) -> Lens | None:
    """DJI, Autel and Skydio. The optical centre tells the full size, where ExifImageWidth may have been edited."""
    centre_x = tags.number(*maker.named("CalibratedOpticalCenterX", "CalibratedOpticalCenter/X"), within=_PIXELS)
    centre_y = tags.number(*maker.named("CalibratedOpticalCenterY", "CalibratedOpticalCenter/Y"), within=_PIXELS)
    if centre_x and centre_y:
        if is_thermal(tags, size_wh) and 2 * centre_x > _WIDEST_THERMAL_PX:  # it belongs to the colour camera
            return None
        scale = max(max(size_wh) / (2 * centre_x), min(size_wh) / (2 * centre_y))  # a crop keeps one side whole
    else:
        scale = size_wh[0] / (tags.number("ExifImageWidth", within=_PIXELS) or size_wh[0])

    already_dewarped = tags.number(*maker.named("DewarpFlag"))
    match next(filter(None, map(tags.numbers, maker.named("DewarpData"))), []):
        case [fx, fy, cx, cy, k1, k2, p1, p2, k3] if not already_dewarped:
            offset = (cx * scale, cy * scale)
            return Lens((fx * scale, fy * scale), "calibration", 0.005, offset, (k1, k2, k3), (p1, p2))
    focal = tags.number(*maker.named("CalibratedFocalLength", "CalibratedFocalLength/X"), within=_PIXELS)
    return Lens((focal * scale, focal * scale), "calibration", 0.02) if focal else None


def _in_millimetres(tags: Tags, size_wh: tuple[int, int]) -> Lens | None:
    """Pix4D's tags. The principal point is close enough to the middle to give the sensor's width."""
    focal_mm = tags.number("Camera:PerspectiveFocalLength", within=(0.5, 1000))
    match tags.numbers("Camera:PrincipalPoint"), tags.numbers("Camera:PerspectiveDistortion"):
        case [centre_x_mm, _], [k1, k2, k3, p1, p2] if focal_mm and centre_x_mm > 0.1:
            focal = focal_mm * max(size_wh) / (2 * centre_x_mm)
            return Lens((focal, focal), "calibration", 0.03, radial=(k1, k2, k3), tangential=(p1, p2))
    return None


def _is_plausible(lens: Lens, size_wh: tuple[int, int]) -> bool:
    (fx, fy), longest = lens.focal_xy, max(size_wh)
    return (
        0.25 * longest < fx < 100 * longest
        and math.isclose(fx, fy, rel_tol=0.05)
        and math.hypot(*lens.centre_offset_xy) < 0.1 * longest
        and max(map(abs, lens.radial)) < 10
        and max(map(abs, lens.tangential)) < 0.05
    )
