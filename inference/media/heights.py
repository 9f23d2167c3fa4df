"""What a GeoTIFF says about holding heights. Its values cannot tell: hills span the same range as heat does."""

import re

from PIL import Image

GEO_KEYS, GDAL_METADATA = 34735, 42112
VERTICAL_SYSTEM_KEY = 4096
METRES_IN = {
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0),
    **dict.fromkeys(("ft", "foot", "feet"), 0.3048),
    **dict.fromkeys(("us survey foot", "ftus", "us-ft", "foot_us"), 1200 / 3937),
    "dm": 0.1,
    "cm": 0.01,
}
_BAND_NAMES = {"elevation", "height", "dem", "dsm", "dtm"}
_BAND_ITEM = re.compile(r'role="(unittype|description)">([^<]{1,40})<')


def sign_of_heights(image: Image.Image) -> str | None:
    """For a picture of one deep channel. Many elevation models give none."""
    tags = getattr(image, "tag_v2", {})
    band = {role: text.strip().lower() for role, text in _BAND_ITEM.findall(str(tags.get(GDAL_METADATA)))}
    if unit := band.get("unittype"):  # any other unit outranks a vertical system, which a mosaic may inherit
        return "its unit is a length" if unit in METRES_IN else None
    if band.get("description") in _BAND_NAMES:
        return f"its band is named “{band['description']}”"
    keys = tags.get(GEO_KEYS)
    if isinstance(keys, tuple) and VERTICAL_SYSTEM_KEY in keys[4::4]:
        return "it has a vertical coordinate system"
    return None
