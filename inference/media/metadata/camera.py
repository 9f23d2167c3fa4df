"""The camera and its lens, from the best evidence that the file holds."""

import math
from dataclasses import replace

from inference.media.metadata.calibration import read_calibration
from inference.media.metadata.makers import Maker, make_and_model
from inference.media.metadata.sensors import is_thermal, sensor_of
from inference.media.metadata.tags import Tags
from inference.media.metadata.types import Camera, Lens

_FULL_FRAME_DIAGONAL_MM = 43.27
_MM_PER_UNIT = {2.0: 25.4, 3.0: 10.0, 4.0: 1.0}
_TYPICAL_HFOV_DEG, _TYPICAL_THERMAL_HFOV_DEG = 70.0, 45.0


def read_camera(tags: Tags, maker: Maker, stored_wh: tuple[int, int], hfov: float | None) -> Camera:
    orientation = int(tags.number("Orientation", within=(1, 8)) or 1)
    upright_wh = (stored_wh[1], stored_wh[0]) if orientation >= 5 else stored_wh
    focal_mm = tags.number("FocalLength", "exif:FocalLength", within=(0.5, 2000))
    focal_35mm = tags.number("FocalLengthIn35mmFilm", "exif:FocalLengthIn35mmFilm", within=(4, 10_000))
    zoom = tags.number("DigitalZoomRatio", "exif:DigitalZoomRatio", within=(1, 500)) or 1.0

    if hfov is not None:
        lens = _spanning(upright_wh[0], hfov, "given", 0.03)
    elif stated_hfov := _stated_hfov(tags):
        lens = _spanning(max(stored_wh), stated_hfov, "field of view", 0.03)
    else:
        lens = _zoomed(_unzoomed_lens(tags, maker, stored_wh, focal_mm, focal_35mm), zoom, maker)
        lens = replace(lens, focal_error=math.hypot(lens.focal_error, _editing_error(tags, stored_wh)))
    return Camera(upright_wh, lens, *make_and_model(tags), orientation, focal_mm, focal_35mm, zoom)


def _unzoomed_lens(
    tags: Tags, maker: Maker, size_wh: tuple[int, int], focal_mm: float | None, focal_35mm: float | None
) -> Lens:
    nominal = (
        _from_known_sensor(tags, size_wh, focal_mm)
        or _from_35mm(size_wh, focal_mm, focal_35mm)
        or _from_focal_plane(tags, size_wh, focal_mm)
    )
    calibrated = read_calibration(tags, maker, size_wh)
    # A calibration far from the nominal lens was made for another size of picture, or another camera.
    if calibrated and (nominal is None or math.isclose(calibrated.focal_xy[0], nominal.focal_xy[0], rel_tol=0.25)):
        return calibrated
    typical = _TYPICAL_THERMAL_HFOV_DEG if is_thermal(tags, size_wh) else _TYPICAL_HFOV_DEG
    return nominal or _spanning(max(size_wh), typical, "assumed", 0.3)


def _stated_hfov(tags: Tags) -> float | None:
    names = [name for name in tags.xmp if name.lower().endswith(("hfov", "horizontalfov", "horizontalfieldofview"))]
    return tags.number(*names, within=(2, 150))


def _from_known_sensor(tags: Tags, size_wh: tuple[int, int], focal_mm: float | None) -> Lens | None:
    sensor = sensor_of(tags, size_wh)
    if sensor is None or (focal_mm := focal_mm or sensor.focal_mm) is None:
        return None
    focal = focal_mm / sensor.width_mm * max(size_wh)
    return Lens((focal, focal), "sensor", 0.08 if sensor.fisheye else 0.04, fisheye=sensor.fisheye)


def _from_35mm(size_wh: tuple[int, int], focal_mm: float | None, focal_35mm: float | None) -> Lens | None:
    if focal_35mm is None:
        return None
    width, height = max(size_wh), min(size_wh)
    if width / height > 1.6:  # 16:9 is cut from a taller sensor, and the equivalent refers to the whole of it
        crop_factor = focal_35mm / focal_mm if focal_mm else math.inf
        three_by_two = crop_factor < 1.7 or 2.5 < crop_factor < 3  # APS-C and larger, or one inch
        height = round(width * (2 / 3 if three_by_two else 3 / 4))
    focal = focal_35mm * math.hypot(width, height) / _FULL_FRAME_DIAGONAL_MM
    return Lens((focal, focal), "35 mm equivalent", 0.04)


def _from_focal_plane(tags: Tags, size_wh: tuple[int, int], focal_mm: float | None) -> Lens | None:
    """The last resort: resizing makes this tag stale, and FLIR stores the sensor's size in it."""
    unit_mm = _MM_PER_UNIT.get(tags.number("FocalPlaneResolutionUnit") or 2)
    pixels_per_unit = tags.number("FocalPlaneXResolution", within=(20, 1e6))
    if not (focal_mm and unit_mm and pixels_per_unit):
        return None
    width_mm = (tags.number("ExifImageWidth") or size_wh[0]) / pixels_per_unit * unit_mm
    if not 4 <= width_mm <= 55:
        return None
    focal = focal_mm / width_mm * size_wh[0]
    return Lens((focal, focal), "focal plane", 0.1)


def _editing_error(tags: Tags, size_wh: tuple[int, int]) -> float:
    """A picture whose shape is not what the camera wrote was cropped or turned, and nothing records how."""
    width, height = (tags.number(name, within=(16, 1e5)) for name in ("ExifImageWidth", "ExifImageHeight"))
    return min(1.5 * abs(math.log(width / height * size_wh[1] / size_wh[0])), 1) if width and height else 0.0


def _spanning(width: int, hfov: float, source: str, error: float) -> Lens:
    focal = width / 2 / math.tan(math.radians(hfov) / 2)
    return Lens((focal, focal), source, error)


def _zoomed(lens: Lens, zoom: float, maker: Maker) -> Lens:
    """Digital zoom enlarges the middle of the sensor and leaves the focal tags as they were."""
    if zoom < 1.01:
        return lens
    (fx, fy), (cx, cy) = lens.focal_xy, lens.centre_offset_xy
    error = math.hypot(lens.focal_error, maker.zoom_error)
    return replace(lens, focal_xy=(fx * zoom, fy * zoom), centre_offset_xy=(cx * zoom, cy * zoom), focal_error=error)
