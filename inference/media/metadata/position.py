"""Where the camera was."""

import re
from typing import Any

from inference.media.metadata.makers import Maker
from inference.media.metadata.overrides import HIGHEST_M, LOWEST_M, as_fix
from inference.media.metadata.tags import Tags, as_number
from inference.media.metadata.types import Laser


def read_fix(tags: Tags, maker: Maker) -> tuple[float, float] | None:
    return (
        as_fix(
            _degrees(tags.raw("GPSLatitude"), tags.text("GPSLatitudeRef"), "NS"),
            _degrees(tags.raw("GPSLongitude"), tags.text("GPSLongitudeRef"), "EW"),
        )
        or as_fix(
            tags.number(*maker.named("GpsLatitude", "Latitude")),
            tags.number(*maker.named("GpsLongitude", "GpsLongtitude", "Longitude")),
        )
        or as_fix(_xmp_degrees(tags.text("exif:GPSLatitude"), "NS"), _xmp_degrees(tags.text("exif:GPSLongitude"), "EW"))
    )


def read_height(tags: Tags, maker: Maker) -> float | None:
    return tags.number(*maker.named("RelativeAltitude"), *maker.height, within=(-3000, HIGHEST_M))


def read_altitude(tags: Tags, maker: Maker) -> float | None:
    altitude = tags.number(*maker.named("AbsoluteAltitude"))
    if altitude is None:
        altitude = tags.number("GPSAltitude", "exif:GPSAltitude")
        if altitude and (tags.raw("GPSAltitudeRef") or tags.raw("exif:GPSAltitudeRef")) in (1, b"\1", "1"):
            altitude = -abs(altitude)
    # Some cameras write 0 for "unknown", and some write the height above take-off here too.
    if not altitude or not LOWEST_M <= altitude <= HIGHEST_M or abs(altitude - (read_height(tags, maker) or 0)) < 0.06:
        return None
    return altitude


def read_laser(tags: Tags, maker: Maker) -> Laser | None:
    range_m = tags.number(*maker.named("LRFTargetDistance"), within=(1, 10_000))
    if range_m is None or tags.text(*maker.named("LRFStatus")) != "Normal":  # otherwise the last reading lingers
        return None
    target = as_fix(tags.number(*maker.named("LRFTargetLat")), tags.number(*maker.named("LRFTargetLon")))
    return Laser(range_m, *(target or ()))


def _degrees(parts: Any, hemisphere: str | None, hemispheres: str) -> float | None:
    """Degrees, minutes and seconds. With no hemisphere the place could be one of four, so there is no answer."""
    sign = {hemispheres[0]: 1, hemispheres[1]: -1}.get((hemisphere or "")[:1].upper())
    if sign is None:
        return None
    total = 0.0
    for place, part in enumerate(map(as_number, parts[:3] if isinstance(parts, tuple) else [parts])):
        if part is None:  # 0/0 is harmless after decimal minutes, and a hole of up to 2 km after whole ones
            return sign * total if round(total * 60, 9) % 1 else None
        if place and not 0 <= part <= 60:
            return None
        total += abs(part) / 60**place
    return sign * total


def _xmp_degrees(text: str | None, hemispheres: str) -> float | None:
    match = re.fullmatch(r"([\d.,]+)([NSEW])", text or "")
    return _degrees(tuple(match[1].split(",")), match[2], hemispheres) if match else None
