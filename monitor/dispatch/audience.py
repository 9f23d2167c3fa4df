"""Whether a destination should hear of an incident for the first time. In doubt, it should."""

from shapely import Point, Polygon
from shapely.geometry import shape

from inference.geo.earth import Place
from monitor.dispatch.facts import Facts, Standing
from monitor.dispatch.formats.features import circle
from monitor.dispatch.models import Destination

SMOKE_SEEN_FROM_M = 20_000  # how far off a fire may be that has only a bearing


def concerns(destination: Destination, facts: Facts, overdue: bool) -> bool:
    if not facts.standing.is_live or not _in_area(destination, facts):
        return False
    if destination.when == Destination.When.UNCLAIMED and not overdue:
        return False
    if facts.standing == Standing.CONFIRMED:
        return True
    # Looking at an incident that a zone has silenced does not make it news.
    silenced = facts.standing == Standing.SILENCED or (facts.zone_name is not None and facts.alarmed_at is None)
    severe_enough = rank(facts.severity) >= rank(destination.min_severity)
    return severe_enough and not silenced and destination.when != Destination.When.CONFIRMED


def rank(severity: str) -> int:
    return Destination.Severity.values.index(severity)


def _in_area(destination: Destination, facts: Facts) -> bool:
    """Whether the fire may be inside it, which one with no position always may."""
    centre = facts.place or facts.viewpoint
    if not destination.area or not centre:
        return True
    radius_m = (facts.error_m or 1) if facts.place else (facts.reach_m or SMOKE_SEEN_FROM_M)
    places = [Point(centre.lon, centre.lat), Polygon(circle(centre, radius_m))]
    if facts.spot:
        places.append(Polygon(circle(Place(facts.spot.lat, facts.spot.lon), facts.spot.error_m or 1)))
    area = shape(destination.area)
    return any(area.intersects(place) for place in ([*places, shape(facts.outline)] if facts.outline else places))
