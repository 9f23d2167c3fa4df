"""An incident in plain words, the same in every message and export.

A text message is cut at 160 characters, so the position comes first, where it is never cut short, and nothing before
it is longer than we chose or outside the alphabet of SMS.
"""

import math
from datetime import datetime

from django.conf import settings
from django.utils import timezone

from inference.geo.earth import Place
from monitor.dispatch.facts import Facts, Standing
from monitor.dispatch.formats.text import one_line
from monitor.incidents.models import Circle, Incident
from monitor.ingest.models import Realm

STANDINGS = {
    Standing.UNCONFIRMED: ("UNCONFIRMED fire", "No person has confirmed it."),
    Standing.SECOND_LOOK: ("UNCONFIRMED fire", "No person has confirmed it. {judge} asked for a second look."),
    Standing.SILENCED: ("UNCONFIRMED, inside a zone", "No person has confirmed it. It lies inside {zone}."),
    Standing.CONFIRMED: ("CONFIRMED wildfire", "{judge} confirmed it as a wildfire."),
    Standing.KNOWN_BURN: ("CANCELLED, known burn", "{judge} judged it a known burn."),
    Standing.FALSE_ALARM: ("CANCELLED, false alarm", "{judge} judged it a false alarm."),
    Standing.OUT: ("OUT", "{closer} marked the fire as out."),
    Standing.CLOSED: ("CLOSED, never confirmed", "{closer} closed it with no verdict."),
    Standing.MERGED: ("MERGED into incident {into}", "It is the same fire as incident {into}: follow that one."),
}
JUDGED = (Standing.SECOND_LOOK, Standing.CONFIRMED, Standing.KNOWN_BURN, Standing.FALSE_ALARM)


def name(facts: Facts) -> str:
    return f"Incident {facts.id}" if facts.realm == Realm.CURRENT else f"{facts.realm.upper()} incident {facts.id}"


def headline(facts: Facts) -> str:
    return f"{name(facts)}: {STANDINGS[facts.standing][0].format(into=facts.merged_into_id)}"


def marker_name(facts: Facts) -> str:
    """On a map, a fire that is not located is marked where the drone was."""
    return f"Drone, NOT the fire. {headline(facts)}" if facts.viewpoint else headline(facts)


def description(facts: Facts, news: str = "") -> str:
    lines = [position(facts), spot(facts), news, standing(facts), _evidence(facts), link(facts)]
    return "\n".join(one_line(line) for line in lines if line)


def position(facts: Facts) -> str:
    if facts.place:
        return f"At {degrees(facts.place)}{_within(facts.error_m)}."
    if facts.viewpoint and facts.bearing_deg is not None:
        bearing = round(facts.bearing_deg) % 360
        return f"NOT LOCATED. Bearing {bearing:03} true from a drone at {degrees(facts.viewpoint)}."
    if facts.viewpoint:
        return f"NOT LOCATED. Somewhere in view of a drone at {degrees(facts.viewpoint)}."
    return "NOT LOCATED. The picture has no position."


def standing(facts: Facts) -> str:
    sentence = STANDINGS[facts.standing][1].format(
        judge=facts.judge or "An operator",
        closer=facts.closer or "The system",
        zone=facts.zone_name or "a zone",
        into=facts.merged_into_id,
    )
    if facts.status == "claimed":
        return f"{sentence} {facts.claimer} is looking at it."
    if facts.verdict_reason and facts.standing in JUDGED:
        return f"{sentence} Reason: {facts.verdict_reason}"
    return sentence


def link(facts: Facts) -> str:
    return f"{settings.PUBLIC_URL}/#incident={facts.id}" if settings.PUBLIC_URL else ""


def degrees(place: Place | Circle) -> str:
    return f"{place.lat:.5f}, {place.lon:.5f}"


def moment(at: datetime) -> str:
    return f"{at.astimezone(timezone.get_default_timezone()):%Y-%m-%d %H:%M %Z}"


def _within(error_m: float | None) -> str:
    return f", within {math.ceil(error_m)} m" if error_m else ""


def spot(facts: Facts) -> str:
    if not facts.spot or not facts.standing.is_live:
        return ""
    where = f"{degrees(facts.spot)}{_within(facts.spot.error_m)}"
    if facts.alarm_reason != Incident.Alarm.SPOT:
        return f"What alarmed is at {where}."
    return f"{'Spot' if facts.is_spot_confirmed else 'UNCONFIRMED spot'} fire at {where}."


def _evidence(facts: Facts) -> str:
    parts = [
        f"{' and '.join(facts.labels).capitalize()} seen by {facts.seen_by}",
        f"last at {moment(facts.last_seen_at)}",
        f"severity {facts.severity}",
    ]
    if facts.peak_c is not None:
        parts.append(f"peak {facts.peak_c:.0f} C")
    if facts.area_m2:
        parts.append(f"area {facts.area_m2:.0f} m2")
    return f"{', '.join(parts)}."
