"""What a bearing alone can tell."""

import math

from inference.geo.earth import Place
from inference.geo.ray import MAX_RANGE_M
from inference.geo.types import Location
from inference.media.metadata.rotation import turn_between

_SHORTEST_BASELINE_M = 30.0
_NARROWEST_CROSSING_DEG = 8.0


def bearing_passes(location: Location, lat: float, lon: float, error_m: float = 0.0) -> bool:
    """Whether the line of sight, within its error, touches the circle of `error_m` around a point."""
    if location.bearing_deg is None:
        return False
    east, north = Place(location.origin_lat, location.origin_lon).offset_to(lat, lon)
    distance_m = math.hypot(east, north)
    if distance_m <= error_m:
        return True
    allowed_deg = math.hypot(location.bearing_error_deg or 0, math.degrees(math.asin(error_m / distance_m)))
    off_deg = turn_between(location.bearing_deg, math.degrees(math.atan2(east, north)))
    return distance_m - error_m <= MAX_RANGE_M and off_deg <= allowed_deg


def triangulate(a: Location, b: Location) -> Place | None:
    """Where two bearings cross, unless their errors alone could have made them cross."""
    if a.bearing_deg is None or b.bearing_deg is None:
        return None
    origin = Place(a.origin_lat, a.origin_lon)
    east, north = origin.offset_to(b.origin_lat, b.origin_lon)
    crossing_deg = 90 - abs(turn_between(a.bearing_deg, b.bearing_deg) - 90)
    noise_deg = max(math.hypot(a.bearing_error_deg or 0, b.bearing_error_deg or 0), _NARROWEST_CROSSING_DEG)
    if math.hypot(east, north) < _SHORTEST_BASELINE_M or crossing_deg < min(noise_deg, 45):
        return None
    from_a, from_b = math.radians(a.bearing_deg), math.radians(b.bearing_deg)
    range_a, range_b = (
        (east * math.cos(other) - north * math.sin(other)) / math.sin(from_a - from_b) for other in (from_b, from_a)
    )
    if min(range_a, range_b) < _SHORTEST_BASELINE_M or max(range_a, range_b) > MAX_RANGE_M:
        return None
    return origin.at(range_a * math.sin(from_a), range_a * math.cos(from_a))
