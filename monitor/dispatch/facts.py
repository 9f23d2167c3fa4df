"""An incident as the outside world hears of it. Every message and export starts here.

An incident's own `lat` and `lon` may be those of the drone. `Facts` has no such fields: `place` is the fire's and
`viewpoint` the drone's, so that no format can pass one off as the other.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cache
from typing import Any, Self

from django.db.models import Case, F, QuerySet, When
from django.db.models.functions import Coalesce
from pydantic import TypeAdapter

from inference.geo import Method, distance_m
from inference.geo.earth import Place
from monitor.incidents.models import Circle, Incident, Step


class Standing(StrEnum):
    """What people have made of it. Only a person's verdict is ever `CONFIRMED`."""

    UNCONFIRMED = "unconfirmed"
    SECOND_LOOK = "second_look"
    SILENCED = "silenced"
    CONFIRMED = "confirmed"
    KNOWN_BURN = "known_burn"
    FALSE_ALARM = "false_alarm"
    OUT = "out"
    CLOSED = "closed"
    MERGED = "merged"

    @property
    def is_live(self) -> bool:
        return self in (self.UNCONFIRMED, self.SECOND_LOOK, self.SILENCED, self.CONFIRMED)

    @classmethod
    def of(cls, status: str, verdict: str, merged_into: int | None) -> "Standing":
        if merged_into:
            return cls.MERGED
        if verdict in ("known_burn", "false_alarm") and status in ("judged", "closed"):
            return cls(verdict)
        if status == "closed":
            return cls.OUT if verdict == "wildfire" else cls.CLOSED
        if verdict == "wildfire":
            return cls.CONFIRMED
        if status == "silenced":
            return cls.SILENCED
        return cls.SECOND_LOOK if verdict == "second_look" else cls.UNCONFIRMED


@dataclass(frozen=True, slots=True)
class Facts:
    id: int
    realm: str
    status: str
    standing: Standing
    verdict_reason: str
    severity: str
    labels: list[str]
    peak_c: float | None
    method: str
    place: Place | None
    error_m: float | None
    viewpoint: Place | None
    """Where the drone was, and only while the fire itself has no place."""
    reach_m: float | None
    """How far from the viewpoint the fire may be."""
    bearing_deg: float | None
    outline: dict[str, Any] | None
    area_m2: float | None
    frame_id: int
    seen_by: str
    first_seen_at: datetime
    last_seen_at: datetime
    opened_at: datetime
    alarmed_at: datetime | None
    alarm_reason: str
    spot: Circle | None
    """What set off the latest alarm, if that was a spot fire or is not at the pin."""
    judged_at: datetime | None
    claimer: str | None
    judge: str | None
    closer: str | None
    zone_name: str | None
    merged_into_id: int | None
    took_in: list[int]
    split_off: list[int]

    @property
    def uid(self) -> str:
        """Two sites both have an incident 12, and may feed the same map."""
        return f"emberwatch-{self.opened_at.timestamp():.0f}-{self.id}"

    @property
    def is_spot_confirmed(self) -> bool:
        """A verdict from before it alarmed was of the main fire only."""
        is_judged_since = self.judged_at and self.alarmed_at and self.judged_at > self.alarmed_at
        return bool(self.spot and self.standing == Standing.CONFIRMED and is_judged_since)

    def as_json(self) -> Any:
        return _ADAPTER.dump_python(self, mode="json")

    @staticmethod
    def from_json(stored: Any) -> "Facts":
        return _ADAPTER.validate_python(stored)

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        lat, lon, error_m, verdict = row.pop("lat"), row.pop("lon"), row.pop("error_m"), row.pop("verdict")
        sight, alarm_place = row.pop("sight"), row.pop("alarm_place")
        spot = Circle(**alarm_place) if alarm_place else None
        is_at_the_pin = (
            spot and lat is not None and distance_m(lat, lon, spot.lat, spot.lon) <= max(error_m, spot.error_m)
        )
        row["spot"] = None if is_at_the_pin and row["alarm_reason"] != Incident.Alarm.SPOT else spot
        row["severity"] = _severity(tuple(row["labels"]), row.pop("is_alert"))
        position = None if lat is None else Place(lat, lon)
        row |= dict.fromkeys(["place", "error_m", "viewpoint", "reach_m", "bearing_deg"])
        if row["method"] == Method.DRONE:
            row |= {"viewpoint": position, "reach_m": error_m}
        elif position:
            row |= {"place": position, "error_m": error_m}
        elif sight:
            row |= {"viewpoint": Place(sight["origin_lat"], sight["origin_lon"]), "bearing_deg": sight["bearing_deg"]}
        return cls(standing=Standing.of(row["status"], verdict, row["merged_into_id"]), **row)


_ADAPTER = TypeAdapter(Facts)
_COLUMNS = """
    id realm status verdict verdict_reason is_alert labels peak_c method lat lon error_m outline area_m2
    frame_id first_seen_at last_seen_at opened_at alarmed_at judged_at alarm_reason alarm_place merged_into_id
""".split()  # noqa: SIM905


def facts_of(incidents: QuerySet[Incident]) -> list[Facts]:
    """In two queries, however many there are."""
    rows = incidents.values(
        *_COLUMNS,
        sight=Case(When(lat=None, then="line_of_sight")),  # slow to read, and of use only where there is no position
        seen_by=Coalesce("frame__upload__drone__name", "frame__upload__user__username"),
        claimer=F("claimed_by__username"),
        judge=F("judged_by__username"),
        closer=F("closed_by__username"),
        zone_name=F("zone__name"),
    )
    others = defaultdict[tuple[int, str], list[int]](list)
    steps = Step.objects.filter(incident__in=incidents, kind__in=["merged", "split"], is_undone=False)
    for incident_id, kind, undo in steps.values_list("incident", "kind", "undo"):
        if undo:
            others[incident_id, kind].append(undo["other"])
    return [
        Facts.from_row({**row, "took_in": others[row["id"], "merged"], "split_off": others[row["id"], "split"]})
        for row in rows
    ]


@cache
def _severity(labels: tuple[str, ...], is_alert: bool) -> str:
    return Incident(labels=labels, is_alert=is_alert).severity.value


def facts_about(incident_id: int) -> Facts:
    (facts,) = facts_of(Incident.objects.filter(id=incident_id))
    return facts
