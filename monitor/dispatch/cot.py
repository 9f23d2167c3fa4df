"""Cursor-on-Target 2.0, as TAK draws it."""

from datetime import timedelta
from xml.etree.ElementTree import Element

from django.utils import timezone

from inference.geo.earth import Place
from monitor.dispatch import wording
from monitor.dispatch.facts import Facts, Standing
from monitor.dispatch.formats.markup import add, document
from monitor.ingest.models import Realm

WILDFIRE, FIRE, OBSERVATION_POINT, CHAT = "a-n-X-i-f-w", "a-n-X-i-f", "b-m-p-s-p-op", "b-t-f"
UNKNOWN = "9999999"
EVERYONE = "All Chat Rooms"
LIVE_FOR = timedelta(hours=24)
ENDED_FOR = timedelta(minutes=30)  # long enough to read why: a marker that just vanished would tell a crew nothing


def marker(facts: Facts, remarks: str) -> bytes | None:
    """A fire that is not located is an observation point where the drone was. With no position there is no marker."""
    if not (point := facts.place or facts.viewpoint):
        return None
    kind = OBSERVATION_POINT if not facts.place else WILDFIRE if facts.standing == Standing.CONFIRMED else FIRE
    how = "m-g" if not facts.place else "h-e" if facts.method == "hand" else "m-i"
    event = _event(facts.uid, kind, how, LIVE_FOR if facts.standing.is_live else ENDED_FOR, point, facts.error_m)
    event.set("opex", _opex(facts))
    detail = add(event, "detail")
    add(detail, "contact", callsign=wording.marker_name(facts))
    add(detail, "remarks", remarks)
    return document(event)


def spot_marker(facts: Facts) -> bytes | None:
    """Crews must reach this too. A later one moves the marker; the remarks of the main one had each in turn."""
    if not (spot := facts.spot):
        return None
    kind, lasts = WILDFIRE if facts.is_spot_confirmed else FIRE, LIVE_FOR if facts.standing.is_live else ENDED_FOR
    event = _event(f"{facts.uid}-spot", kind, "m-i", lasts, Place(spot.lat, spot.lon), spot.error_m)
    event.set("opex", _opex(facts))
    detail = add(event, "detail")
    add(detail, "contact", callsign=f"Spot of {wording.headline(facts)}")
    add(detail, "remarks", wording.spot(facts))
    return document(event)


def withdrawal(facts: Facts) -> bytes:
    """Already stale, so it takes away the marker of an incident that no longer has a position."""
    event = _event(facts.uid, FIRE, "m-i", timedelta(), Place(0, 0), None)
    event.set("opex", _opex(facts))
    return document(event)


def chat(message_id: str, text: str, about: Facts | None) -> bytes:
    """For what has no place on a map. By convention its point is 0, 0, which is not drawn."""
    event = _event(f"GeoChat.emberwatch.{EVERYONE}.{message_id}", CHAT, "h-g-i-g-o", LIVE_FOR, Place(0, 0), None)
    if about:
        event.set("opex", _opex(about))
    detail = add(event, "detail")
    room = add(detail, "__chat", id=EVERYONE, chatroom=EVERYONE, senderCallsign="Emberwatch", messageId=message_id)
    add(room, "chatgrp", id=EVERYONE, uid0="emberwatch", uid1=EVERYONE)
    add(detail, "remarks", text, source="emberwatch", to=EVERYONE, time=event.attrib["time"])
    return document(event)


def _opex(facts: Facts) -> str:
    """Left out, each receiver decides for itself whether an exercise is real."""
    return "e" if facts.realm == Realm.EXERCISE else "o"


def _event(uid: str, kind: str, how: str, lasts: timedelta, point: Place, error_m: float | None) -> Element:
    # To the millisecond: of two events with one uid, TAK keeps the later.
    now = timezone.now()
    sent, stale = (at.isoformat(timespec="milliseconds").replace("+00:00", "Z") for at in (now, now + lasts))
    event = Element("event", version="2.0", uid=uid, type=kind, how=how, time=sent, start=sent, stale=stale)
    ce = UNKNOWN if error_m is None else f"{error_m:.1f}"
    add(event, "point", lat=f"{point.lat:.6f}", lon=f"{point.lon:.6f}", hae=UNKNOWN, ce=ce, le=UNKNOWN)
    return event
