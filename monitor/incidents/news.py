"""Whether new sightings tell an operator something that they did not know when they claimed or judged an incident."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import shapely
from django.conf import settings
from django.db.models import Max
from pydantic import BaseModel
from shapely.geometry import mapping

from inference.geo import distance_m
from inference.geo.earth import Place
from inference.geo.spots import Patch
from monitor.incidents.extent import SAME_FIRE_IN_VIEW, hotspots_of, slack_for, well_placed
from monitor.incidents.models import BY_HAND, Circle, Incident, Severity, Sighting
from monitor.incidents.outlines import metres_outside, seen_from
from monitor.incidents.zones.cover import zone_over

Alarm, Status = Incident.Alarm, Incident.Status

CLEARLY_OUTSIDE_M = 25
UNSHARED_ERROR = 0.3  # of a position's error, what is left between two things in one picture
LEAST_GROWTH_M2 = 500  # a small fire doubles from one loose box to the next
HOTTER_C, SURER = 100, 0.2


class Known(BaseModel):
    pin: Circle | None
    outline: dict[str, Any] | None
    error_m: float
    area_m2: float
    severity: Severity
    labels: list[str]
    score: float
    peak_c: float | None
    elsewhere: list[Circle]
    """Where it was seen before its pin was moved, and what has already alarmed."""
    newest_sighting_id: int = 0

    @classmethod
    def of(cls, incident: Incident) -> "Known":
        errors_m = [hotspot.error_m for hotspot in hotspots_of(incident)]
        elsewhere = [Circle(*each) for each in incident.known["elsewhere"]] if incident.known else []
        if incident.alarm_place:
            elsewhere.append(Circle(**incident.alarm_place))
        if incident.method == BY_HAND and (seen := incident.location) and seen.range_m and seen.lat and seen.lon:
            elsewhere.append(Circle(seen.lat, seen.lon, seen.error_m or 0))
        return cls(
            elsewhere=list(dict.fromkeys(elsewhere)),
            labels=incident.labels,
            pin=incident.circle,
            outline=incident.outline,
            error_m=min(errors_m, default=incident.error_m or 0),
            area_m2=incident.area_m2 or 0,
            severity=incident.severity,
            score=incident.score,
            peak_c=incident.peak_c,
        )

    def metres_from(self, lat: float, lon: float) -> float:
        from_pin_m = distance_m(self.pin.lat, self.pin.lon, lat, lon) if self.pin else math.inf
        return min(from_pin_m, metres_outside(self.outline, lat, lon))

    def is_clear_of(self, place: Circle | Patch, slack: float = 1) -> bool:
        allowed_m = max(CLEARLY_OUTSIDE_M, slack * math.hypot(place.error_m, self.error_m))
        return allowed_m < self.metres_from(place.lat, place.lon) < math.inf

    def is_new_place(self, place: Circle, slack: float = 1) -> bool:
        """For what leaves no hotspot behind, and so would otherwise be news each time."""
        return self.is_clear_of(place, slack) and all(
            distance_m(each.lat, each.lon, place.lat, place.lon) > max(CLEARLY_OUTSIDE_M, slack * place.error_m)
            for each in self.elsewhere
        )


class News(NamedTuple):
    reason: Incident.Alarm
    place: Circle | None = None


def take_in(incident: Incident) -> None:
    known = Known.of(incident)
    known.newest_sighting_id = incident.sightings.aggregate(id=Max("id"))["id"] or 0
    incident.known = known.model_dump(mode="json")


def strays(sighting: Sighting, incident: Incident) -> bool:
    """Whether it may be a fire of its own, or one that the incident's state does not cover."""
    if incident.status == Status.CLOSED or (incident.status == Status.SILENCED and not zone_over(sighting)):
        return True
    places: list[Circle | Patch] = [*well_placed([sighting])]
    if not places and incident.is_muted and sighting.circle:
        places = [sighting.circle]
    return any(map(Known.of(incident).is_clear_of, places))


def news_in(incident: Incident, sightings: Sequence[Sighting], hotspots: Sequence[Patch]) -> News | None:
    """The incident has taken the sightings in. They are strong or repeated, and fell on these hotspots."""
    if not sightings:
        return None
    if incident.status == Status.NEW:
        return _further_spot(incident, sightings, hotspots) if incident.alarm_reason == Alarm.SPOT else None
    if incident.status == Status.CLOSED:
        return News(Alarm.REKINDLED, sightings[0].circle)
    if incident.status == Status.SILENCED:
        return next((News(Alarm.UNZONED, each.circle) for each in sightings if not zone_over(each)), None)

    known = Known.model_validate(incident.known)
    if (pin := incident.circle) and known.metres_from(pin.lat, pin.lon) > settings.MERGE_DISTANCE_M:
        return News(Alarm.MOVED)
    if spot := _spot_fire(incident, known, hotspots, slack_for(sightings[0], hotspots_of(incident))):
        return News(Alarm.SPOT, Circle(spot.lat, spot.lon, spot.error_m))
    for each in sightings:  # flame too vague to outline, and where a mute could hide it, smoke
        is_unoutlined = not well_placed([each]) and (each.patches or incident.is_muted)
        if (
            is_unoutlined
            and each.circle
            and known.is_new_place(each.circle, 1 if incident.is_muted else SAME_FIRE_IN_VIEW)
        ):
            return News(Alarm.SPOT, each.circle)
    if known.area_m2 and (incident.area_m2 or 0) >= known.area_m2 + max(known.area_m2, LEAST_GROWTH_M2):
        return News(Alarm.DOUBLED)
    if incident.is_muted and _is_stronger(incident, known):
        return News(Alarm.STRONGER, sightings[0].circle)
    if incident.outline and not known.outline:  # flame under the smoke is no news, and growth is measured from it
        first = Known.of(incident).model_dump(include={"outline", "error_m", "area_m2"})
        incident.known = known.model_copy(update=first).model_dump(mode="json")
    return None


def _further_spot(incident: Incident, sightings: Sequence[Sighting], hotspots: Sequence[Patch]) -> News | None:
    """The alarm is already sounding, but those outside have been given only the last one's position."""
    known = Known.model_validate(incident.known).model_copy(update={"elsewhere": Known.of(incident).elsewhere})
    fresh = [each for each in hotspots if known.is_new_place(Circle(each.lat, each.lon, each.error_m))]
    if not (spot := _spot_fire(incident, known, fresh, slack_for(sightings[0], hotspots_of(incident)))):
        return None
    incident.known = known.model_dump(mode="json")
    return News(Alarm.SPOT, Circle(spot.lat, spot.lon, spot.error_m))


def _spot_fire(incident: Incident, known: Known, hotspots: Sequence[Patch], slack: float) -> Patch | None:
    """Fire that spreads stays joined to what was known. A spot fire has unburnt ground between."""
    outlying = [each for each in hotspots if known.metres_from(each.lat, each.lon) > CLEARLY_OUTSIDE_M]
    if len(outlying) < len(hotspots):
        slack = UNSHARED_ERROR
    return next(
        (each for each in outlying if known.is_clear_of(each, slack) and _is_apart(incident, known, each)), None
    )


def _is_apart(incident: Incident, known: Known, hotspot: Patch) -> bool:
    assert known.pin
    assert incident.outline
    origin = Place(hotspot.lat, hotspot.lon)
    parts = shapely.get_parts(seen_from(origin, incident.outline))
    own = parts[shapely.distance(parts, shapely.Point(0, 0)).argmin()]
    before = known.outline or mapping(shapely.Point(known.pin.lon, known.pin.lat))
    return not own.intersects(seen_from(origin, before))


def _is_stronger(incident: Incident, known: Known) -> bool:
    is_worse = list(Severity).index(incident.severity) > list(Severity).index(known.severity)
    is_hotter = incident.peak_c is not None and incident.peak_c >= (known.peak_c or 0) + HOTTER_C
    # A closer look makes the models surer of a known burn too, which nobody doubted.
    is_surer = incident.score >= known.score + SURER or not set(incident.labels) <= set(known.labels)
    return is_worse or is_hotter or (is_surer and incident.verdict == Incident.Verdict.FALSE_ALARM)
