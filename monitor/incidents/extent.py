"""What an incident's sightings add up to: its pin, its hotspots and the outline around them.

Nothing here saves the incident.
"""

import itertools
from collections.abc import Iterable, Sequence

import shapely
from django.conf import settings
from django.db.models import F, QuerySet

from inference.geo import Method, fuse
from inference.geo.earth import Place
from inference.geo.spots import Patch, Spots
from monitor.incidents.models import BY_HAND, TRIANGULATED, Circle, Incident, Sighting
from monitor.incidents.outlines import redrawn, seen_from
from monitor.incidents.sightings import placing
from monitor.ingest.models import Frame

MOST_FUSED = 40  # of each of: the best placed, and the newest
PLACING = ("incident", "flight_key", "method", "lat", "lon", "error_m", "line_of_sight")
MOST_REPLAYED = 500
CELL_DEG = 1e-4  # about 10 m
SAME_FIRE_IN_VIEW = 1.5  # widens errors from nine times in ten to 199 in 200
TELLS_SPOTS_APART_M = 35  # placed this well, a flame 50 m from a known one has to count as another


def add(incident: Incident, sightings: Sequence[Sighting]) -> None:
    for sighting in sightings:
        incident.sighting_count += sighting.incident_id is None
        _include(incident, sighting)
        sighting.incident = incident
        sighting.save(update_fields=["incident"])
    place(incident)


def outline(incident: Incident, sightings: Sequence[Sighting]) -> list[Patch]:
    """Adds the flame and heat of these sightings to the outline, and gives the hotspots that they fell on."""
    spots, touched = Spots(before := hotspots_of(incident)), []
    for _, of_frame in itertools.groupby(sightings, lambda each: each.frame_id):
        together = list(of_frame)
        touched += spots.add(well_placed(together), slack_for(together[0], spots.spots))
    if touched:
        changed = [each[index] for each in (spots.spots, before) for index in set(touched) if index < len(each)]
        incident.hotspots = [vars(spot).copy() for spot in spots.spots]
        incident.outline = redrawn(incident.outline, spots.spots, changed)
        incident.area_m2 = round(seen_from(Place(spots.spots[0].lat, spots.spots[0].lon), incident.outline).area)
    return [spots.spots[index] for index in touched]


def rebuild(incident: Incident) -> None:
    """After sightings have come from another incident, or gone to one."""
    if not (sightings := list(incident.sightings.select_related("frame").order_by("id"))):
        return
    incident.labels, incident.score, incident.peak_c, incident.is_alert = [], 0, None, False
    incident.hotspots, incident.outline, incident.area_m2 = [], None, None
    incident.sighting_count = len(sightings)
    incident.first_seen_at = incident.last_seen_at = sightings[0].captured_at
    for sighting in sightings:
        _include(incident, sighting)
    place(incident)
    outlined = [each for each in sightings if each.is_alert == incident.is_alert and each.patches]
    outline(incident, _thinned(outlined))


def hotspots_of(incident: Incident) -> list[Patch]:
    return [Patch(**hotspot) for hotspot in incident.hotspots]


def well_placed(sightings: Iterable[Sighting]) -> list[Patch]:
    """A vaguer patch would stretch an outline over ground where nothing burns, and on to the next fire."""
    patches = (Patch(**patch) for sighting in sightings for patch in sighting.patches)
    return [patch for patch in patches if patch.error_m <= settings.MERGE_DISTANCE_M / 2]


def slack_for(sighting: Sighting, hotspots: Sequence[Patch]) -> float:
    return 1 if (sighting.error_m or 0) <= TELLS_SPOTS_APART_M else slack_in(sighting.frame, hotspots)


def slack_in(frame: Frame, hotspots: Sequence[Patch]) -> float:
    """Flame in a picture that should also show a known fire is likelier that fire, misplaced, than another."""
    if not frame.footprint or not hotspots:
        return 1
    is_in_view = shapely.contains_xy(shapely.Polygon(frame.footprint), [(each.lon, each.lat) for each in hotspots])
    return SAME_FIRE_IN_VIEW if is_in_view.any() else 1


def _thinned(sightings: Sequence[Sighting]) -> list[Sighting]:
    """Those of frames spread over them, and of each frame that is the first to show heat on some bit of ground."""
    firsts = {
        (patch.lat // CELL_DEG, patch.lon // CELL_DEG): each.frame_id
        for each in reversed(sightings)
        for patch in well_placed([each])
    }
    frame_ids = {*firsts.values(), *(each.frame_id for each in sightings[:: len(sightings) // MOST_REPLAYED + 1])}
    return [each for each in sightings if each.frame_id in frame_ids]


def _include(incident: Incident, sighting: Sighting) -> None:
    shows_news = incident.alarm_place and incident.status == Incident.Status.NEW
    if sighting.score >= incident.score and not shows_news:
        incident.frame = sighting.frame
    incident.include(sighting)
    incident.first_seen_at = min(incident.first_seen_at, sighting.captured_at)
    incident.last_seen_at = max(incident.last_seen_at, sighting.captured_at)


def place(incident: Incident) -> None:
    placed = incident.sightings.exclude(method="").only(*PLACING)
    if placed.filter(is_alert=True).exclude(method=Method.DRONE).exists():
        placed = placed.filter(is_alert=True)  # a doubtful speck nearer the camera must not drag the pin
    if (main := _of_the_main_fire(incident, placed)).exists():
        placed = main
    surest = placed.order_by(F("error_m").asc(nulls_last=True), "id")[:MOST_FUSED]
    sightings = sorted({*surest, *placed.order_by("-id")[:MOST_FUSED]}, key=lambda each: (placing(each), each.id))
    by_hand = incident.circle if incident.method == BY_HAND else None
    incident.place_at(sightings[0].location if sightings else None)
    if by_hand:
        incident.method, (incident.lat, incident.lon, incident.error_m) = BY_HAND, by_hand
        return
    estimate = fuse([(each.location, each.flight_key) for each in sightings if each.location])
    if estimate and not estimate.drone_only and len(sightings) > 1:
        incident.lat, incident.lon, incident.error_m = estimate.lat, estimate.lon, estimate.error_m
        if incident.method == Method.BEARING:
            incident.method = TRIANGULATED


def _of_the_main_fire(incident: Incident, sightings: QuerySet[Sighting]) -> QuerySet[Sighting]:
    """A crew may be on its way to flames that a person has taken in, so a spot fire must not draw the pin off."""
    if not incident.known or not incident.known["outline"] or not incident.known["pin"]:
        return sightings.none()
    pin = Circle(*incident.known["pin"])
    reach_m = max(2 * pin.error_m, TELLS_SPOTS_APART_M)
    (south, west), (north, east) = (Place(pin.lat, pin.lon).at(side, side) for side in (-reach_m, reach_m))
    return sightings.filter(lat__range=(south, north), lon__range=(west, east))
