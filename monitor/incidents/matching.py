"""Whether a sighting is of a fire that is already known.

Joining wrongly hides a fire, and failing to join only sounds a second alarm, so doubt opens a new incident.
"""

import math
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import TypeVar

from django.conf import settings
from django.db.models import Q, QuerySet

from inference.analysis import SOURCES, UNBOXED_LABEL
from inference.geo import Location, Method, bearing_passes, distance_m, triangulate
from inference.media.metadata.rotation import turn_between
from monitor.incidents.models import BY_HAND, Incident, Observation, Sighting, review_list
from monitor.incidents.sightings import placing
from monitor.ingest.models import Frame

SAME_FIRE = timedelta(hours=6)  # a fire unseen for longer than this is news again
STANDING = (Incident.Status.JUDGED, Incident.Status.SILENCED)  # unless it is known to be burning still
REPEAT = timedelta(minutes=10)
SAME_PASS = timedelta(seconds=60)
WIDEST_REACH_M = 500
MOST_RANGE_DOUBT = 0.4
DEGREE_M = 111_000
IN_SIGHT_DEG = 0.5  # of latitude; further than any camera sees

Known = TypeVar("Known", bound=Observation)


def incident_of(sighting: Sighting, in_same_frame: Sequence[Sighting] = ()) -> Incident | None:
    at = sighting.captured_at
    of_realm = Incident.objects.filter(realm=sighting.realm, merged_into=None)
    lately = Q(status__in=Incident.Status.values, last_seen_at__gte=at - SAME_FIRE)
    current = of_realm.filter(lately | Q(status__in=STANDING), first_seen_at__lte=at + SAME_FIRE)
    # One picture's errors are shared, so two fires that it shows apart are apart, however vaguely both are placed.
    others = [other.incident_id or 0 for other in in_same_frame if sighting.is_alert and _shown_apart(sighting, other)]
    if found := _nearest(sighting, _within_reach(sighting, _in_sight(sighting, current.exclude(id__in=others)))):
        return found
    merged = _nearest(sighting, Incident.objects.filter(merged_into__in=current))
    if merged and merged.merged_into:  # a person has said that the two places are one fire
        return merged.merged_into
    if watched := _being_watched(sighting, current.exclude(id__in=others)):
        return watched
    previous = _on_the_same_pass(sighting, Sighting.objects.filter(realm=sighting.realm, incident__isnull=False))
    incident = previous.incident if previous else None
    left_behind = incident and sighting.error_m and sighting.metres_from(incident) > sighting.error_m
    return None if left_behind or (incident and incident.is_muted and incident.on_the_ground) else incident


def repeats_of(sighting: Sighting, incident: Incident | None) -> list[Sighting]:
    """Weak sightings of the same kind of thing, at the same place, in other shots."""
    at, frame = sighting.captured_at, sighting.frame
    weak = review_list().filter(realm=sighting.realm, captured_at__range=(at - REPEAT, at + REPEAT))
    weak = weak.exclude(frame__in=[frame.id, frame.partner_id or frame.id])
    kinds = _kinds(sighting)
    weak = weak.filter(id__in=[other.id for other in weak.only("labels", "is_alert") if _kinds(other) & kinds])
    same_place = [other for other in _in_sight(sighting, weak) if _mismatch(sighting, other) is not None]
    if not same_place:
        return [previous] if (previous := _on_the_same_pass(sighting, weak)) else []
    # A vague sighting may be of any of them, but they are one fire only if each says so by its own error.
    core = incident if incident and incident.on_the_ground else min(same_place, key=placing)
    return [other for other in same_place if other == core or _mismatch(other, core) is not None]


def _kinds(sighting: Sighting) -> set[str]:
    """A strong sighting explains any weak one beside it."""
    if sighting.is_alert or UNBOXED_LABEL in sighting.labels:
        return {"source", "smoke"}
    return {"source" if label in SOURCES else label for label in sighting.labels}


def _being_watched(sighting: Sighting, incidents: QuerySet[Incident]) -> Incident | None:
    """What this sender saw moments ago reaches further: a wide fire is placed afresh in each frame, a piece at a time.

    The extra reach is the newcomer's error, so another fire breaks away as soon as it is seen well.
    """
    if not sighting.is_alert or not (circle := sighting.circle):
        return None
    at = sighting.captured_at
    watched = Sighting.objects.filter(sender=sighting.sender, captured_at__range=(at - SAME_PASS, at))
    for incident in sorted(incidents.filter(id__in=watched.values("incident")), key=sighting.metres_from):
        is_a_glimpse = not incident.is_alert and incident.status == Incident.Status.NEW  # its pin will move here
        reach_m = max(settings.MERGE_DISTANCE_M, (incident.error_m or 0) if is_a_glimpse else 0)
        is_open = incident.on_the_ground and not incident.is_muted and not _is_closed(incident)
        if is_open and sighting.metres_from(incident) <= reach_m + min(circle.error_m, WIDEST_REACH_M):
            return incident
    return None


def _in_sight(sighting: Sighting, known: QuerySet[Known]) -> QuerySet[Known]:
    if not sighting.location:
        return known.none()
    lat = sighting.location.origin_lat
    return known.filter(Q(lat__range=(lat - IN_SIGHT_DEG, lat + IN_SIGHT_DEG)) | Q(method=Method.BEARING))


def _within_reach(sighting: Sighting, incidents: QuerySet[Incident]) -> QuerySet[Incident]:
    """A quick and generous sieve before `_mismatch`, since every other frame waits while this one is matched."""
    if (own_lat := sighting.lat) is None or (own_lon := sighting.lon) is None:
        return incidents
    lat_reach = 2 * max(settings.MERGE_DISTANCE_M, WIDEST_REACH_M) / DEGREE_M
    lon_reach = lat_reach / math.cos(math.radians(own_lat))

    def is_near(lat: float | None, lon: float | None) -> bool:
        return lat is None or lon is None or (abs(lat - own_lat) < lat_reach and turn_between(lon, own_lon) < lon_reach)

    ids = [
        id_
        for id_, method, lat, lon, hotspots in incidents.values_list("id", "method", "lat", "lon", "hotspots")
        if method == BY_HAND or is_near(lat, lon) or any(is_near(each["lat"], each["lon"]) for each in hotspots)
    ]
    return Incident.objects.filter(id__in=ids).defer("outline", "known")  # a mop-up makes these long


def _nearest(sighting: Sighting, known: Iterable[Known]) -> Known | None:
    """Only ever one, so that a sighting between two fires cannot chain them together."""
    matches = [(mismatch, other) for other in known if (mismatch := _mismatch(sighting, other)) is not None]
    return min(matches, key=lambda match: (_is_closed(match[1]), match[0]))[1] if matches else None


def _is_closed(known: Observation) -> bool:
    return isinstance(known, Incident) and known.status == Incident.Status.CLOSED


def _mismatch(sighting: Sighting, known: Observation) -> tuple[int, float] | None:
    """None for another fire; otherwise a sort key, in which positions that agree beat bearings that do."""
    ours, theirs = sighting.location, known.location
    if not ours or not known.method:
        return None
    if isinstance(known, Incident) and (known.is_muted or _is_closed(known)) and known.on_the_ground:
        # What may be another fire must not be muted with this one, or alarm under its pin.
        gap_m = _gap_m(sighting, known) if sighting.on_the_ground else math.inf
        return (0, gap_m) if gap_m <= settings.MERGE_DISTANCE_M else None
    if sighting.lat is not None and known.lat is not None:
        # Only the newcomer's error widens the reach: a vague incident must not swallow a well placed fire.
        error_m = (sighting.error_m or 0) if sighting.on_the_ground else 0
        gap_m = _gap_m(sighting, known)
        return (0, gap_m) if gap_m <= max(settings.MERGE_DISTANCE_M, min(error_m, WIDEST_REACH_M)) else None
    if not theirs:
        return None
    if known.on_the_ground:
        return (1, _origins_apart_m(ours, theirs)) if _points_at(ours, known) else None
    if _same_line(ours, theirs) and not sighting.on_the_ground:
        return 1, 0
    if _is_closed(known):
        return None
    # A line passes through many places, and most pairs of lines cross. That is evidence only while it is fresh.
    if isinstance(known, Incident) and abs(sighting.captured_at - known.last_seen_at) > REPEAT:
        return None
    if sighting.on_the_ground:
        return (1, _origins_apart_m(ours, theirs)) if _points_at(theirs, sighting) else None
    return (2, 0) if triangulate(ours, theirs) else None


def _gap_m(sighting: Sighting, known: Observation) -> float:
    """To the nearest of its pin and its hotspots; for a pin that was moved by hand, also to where it was seen."""
    if not isinstance(known, Incident) or not (circle := sighting.circle):
        return sighting.metres_from(known)
    # What a hotspot is vaguer by counts as distance, or it would be a stepping stone to the next fire.
    places = [(each["lat"], each["lon"], max(each["error_m"] - circle.error_m, 0)) for each in known.hotspots]
    if known.method == BY_HAND and known.location and known.location.range_m:
        places.append((known.location.lat, known.location.lon, 0))
    gaps_m = [distance_m(circle.lat, circle.lon, lat, lon) + doubt_m for lat, lon, doubt_m in places]
    return min([sighting.metres_from(known), *gaps_m])


def _shown_apart(a: Sighting, b: Sighting) -> bool:
    if a.on_the_ground and b.on_the_ground:
        # Their distance apart is as doubtful as their distance away, and smoke can hide where it rises from.
        least_m = settings.MERGE_DISTANCE_M / (1 - min(max(map(_range_doubt, (a, b))), MOST_RANGE_DOUBT))
        smoke_errors_m = [each.error_m or 0 for each in (a, b) if set(each.labels).isdisjoint(SOURCES)]
        return a.metres_from(b) > max(least_m, min(math.hypot(*smoke_errors_m), WIDEST_REACH_M))
    return a.on_the_ground != b.on_the_ground


def _range_doubt(sighting: Sighting) -> float:
    range_m = sighting.location.range_m if sighting.location else None
    return (sighting.error_m or 0) / range_m if range_m else 0


def _points_at(bearing: Location, fix: Observation) -> bool:
    assert fix.lat is not None
    assert fix.lon is not None
    # From inside its circle, every direction would pass through it.
    halfway_m = distance_m(bearing.origin_lat, bearing.origin_lon, fix.lat, fix.lon) / 2
    return bearing_passes(bearing, fix.lat, fix.lon, min(fix.error_m or 0, WIDEST_REACH_M, halfway_m))


def _same_line(a: Location, b: Location) -> bool:
    if a.bearing_deg is None or b.bearing_deg is None:
        return False
    parallel = turn_between(a.bearing_deg, b.bearing_deg) <= (a.bearing_error_deg or 0) + (b.bearing_error_deg or 0)
    in_line = bearing_passes(a, b.origin_lat, b.origin_lon) or bearing_passes(b, a.origin_lat, a.origin_lon)
    return parallel and (in_line or _origins_apart_m(a, b) <= WIDEST_REACH_M)


def _origins_apart_m(a: Location, b: Location) -> float:
    return distance_m(a.origin_lat, a.origin_lon, b.origin_lat, b.origin_lon)


def _on_the_same_pass(sighting: Sighting, others: QuerySet[Sighting]) -> Sighting | None:
    """With no direction to go by: what this sender saw just before, unless it has visibly moved on since."""
    ours, at = sighting.location, sighting.captured_at
    if ours and ours.method != Method.DRONE:
        return None
    recent = others.filter(sender=sighting.sender, captured_at__range=(at - SAME_PASS, at + SAME_PASS))
    frame = sighting.frame
    if frame.upload.is_bulk and frame.shutter_at != at:
        recent = recent.filter(_near_in_an_import(frame))
    for other in recent.order_by("-captured_at", "-id"):
        if not ours or (other.location and _origins_apart_m(ours, other.location) <= settings.MERGE_DISTANCE_M):
            return other
    return None


def _near_in_an_import(frame: Frame) -> Q:
    """A card's files all arrive together, so where arrival stands in for capture time, it shows no pass."""
    if shutter_at := frame.shutter_at:
        return Q(frame__shutter_at__range=(shutter_at - SAME_PASS, shutter_at + SAME_PASS))
    # With no clock at all, they share only an incident that has no place and that nobody has yet looked at.
    return Q(frame__upload=frame.upload) | Q(incident__status=Incident.Status.NEW, incident__method="")
