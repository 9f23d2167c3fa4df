"""Whether a sighting is wholly where, and when, fire is expected."""

import shapely
from shapely.geometry import shape

from inference.geo.earth import Place
from inference.geo.plane import to_metres
from monitor.incidents.models import Circle, Sighting, Zone

FINEST_EDGE_DEG = 0.01  # an edge that is straight in degrees bends on the plane


def zone_over(sighting: Sighting) -> Zone | None:
    """A bearing or a drone's position could be of a fire anywhere, so no zone covers one."""
    if not (circle := sighting.circle):
        return None
    flames = [Circle(each["lat"], each["lon"], each["error_m"] + each["radius_m"]) for each in sighting.patches]
    at = sighting.captured_at
    # An ended zone silences nothing more, however old the picture or wrong the camera's clock.
    zones = Zone.objects.filter(starts_at__lte=at, expires_at__gt=max(at, sighting.frame.upload.received_at))
    return next((zone for zone in zones if all(_holds(zone, each) for each in (circle, *flames))), None)


def _holds(zone: Zone, circle: Circle) -> bool:
    area = shape(zone.area)
    if not area.contains(shapely.Point(circle.lon, circle.lat)):
        return False
    edge = to_metres(area.boundary.segmentize(FINEST_EDGE_DEG), Place(circle.lat, circle.lon))
    return bool(edge.distance(shapely.Point(0, 0)) >= circle.error_m)
