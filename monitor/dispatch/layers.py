"""Incidents as features, for the list formats."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from django.db.models import QuerySet

from inference.geo.earth import Place
from monitor.dispatch import wording
from monitor.dispatch.evidence import boxed_picture
from monitor.dispatch.facts import Facts, Standing, facts_of
from monitor.dispatch.formats.features import Feature, Value
from monitor.dispatch.formats.text import one_line
from monitor.incidents.models import Incident, Step
from monitor.incidents.steps import NOTED
from monitor.ingest.models import Realm


def features_of(incidents: QuerySet[Incident]) -> list[Feature]:
    notes = defaultdict[int, list[str]](list)
    steps = Step.objects.filter(incident__in=incidents, kind=NOTED)
    for incident_id, text in steps.values_list("incident", "text"):
        notes[incident_id].append(text)
    return [_feature(facts, " | ".join(notes[facts.id])) for facts in facts_of(incidents)]


def _feature(facts: Facts, notes: str) -> Feature:
    return Feature(
        name=wording.marker_name(facts),
        description=partial(_description, facts, notes),
        properties={**properties_of(facts), "notes": notes or None},
        point=facts.place or facts.viewpoint,
        error_m=facts.error_m,
        shape=facts.outline,
        time=facts.first_seen_at,
        picture=partial(boxed_picture, facts.frame_id),
        muted=_is_muted(facts),
    )


def _description(facts: Facts, notes: str) -> str:
    return wording.description(facts) + (f"\nNotes: {one_line(notes)}" if notes else "")


def hotspots_of(incident: Incident, facts: Facts) -> Iterator[Feature]:
    for number, spot in enumerate(incident.hotspots, 1):
        yield Feature(
            name=f"{wording.name(facts)}, hotspot {number}",
            description=wording.headline(facts),
            properties={"id": facts.id, "realm": facts.realm, "hotspot": number, "peak_c": _round(spot["peak_c"])},
            point=Place(spot["lat"], spot["lon"]),
            error_m=spot["error_m"],
            muted=_is_muted(facts),
        )


def properties_of(facts: Facts) -> dict[str, Value]:
    """`lat` and `lon` are only ever the fire's, even where the marker is at the drone."""
    lat, lon = facts.place or (None, None)
    drone_lat, drone_lon = facts.viewpoint or (None, None)
    return {
        "id": facts.id,
        "lat": _round(lat, 6),
        "lon": _round(lon, 6),
        "error_m": _round(facts.error_m),
        "realm": facts.realm,
        "status": facts.status,
        "standing": facts.standing.value,
        "confirmed": facts.standing in (Standing.CONFIRMED, Standing.OUT),
        "severity": facts.severity,
        "labels": ", ".join(facts.labels),
        "method": facts.method or None,
        "drone_lat": _round(drone_lat, 6),
        "drone_lon": _round(drone_lon, 6),
        "bearing_deg": _round(facts.bearing_deg),
        "area_m2": _round(facts.area_m2),
        "peak_c": _round(facts.peak_c),
        "seen_by": facts.seen_by,
        "first_seen_at": facts.first_seen_at,
        "last_seen_at": facts.last_seen_at,
        "claimed_by": facts.claimer,
        "judged_by": facts.judge,
        "verdict_reason": facts.verdict_reason or None,
        "merged_into": facts.merged_into_id,
    }


def _is_muted(facts: Facts) -> bool:
    return not facts.standing.is_live or facts.realm != Realm.CURRENT


def _round(number: float | None, digits: int = 1) -> float | None:
    return None if number is None else round(number, digits)
