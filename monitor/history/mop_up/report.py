"""A flight's hotspots, the ground that was not searched, and all that makes the list less than the whole truth."""

from datetime import datetime
from typing import Any, Self

import shapely
from django.db.models import Q
from ninja import Field, Schema
from shapely.geometry.base import BaseGeometry

from inference.geo.earth import Place
from inference.geo.plane import to_degrees
from monitor.fleet.models import Flight
from monitor.history.flights import FlightOut
from monitor.history.ground import geometry
from monitor.history.models import Survey
from monitor.history.mop_up.classes import NO_DATA, HeatClass, classify
from monitor.history.mop_up.merging import is_complete
from monitor.history.mop_up.reading import Shortfall
from monitor.ingest.models import Status, Upload

RAGGED_EDGE_M = 5  # the notches between the outermost footprints are not gaps
SMALLEST_GAP_M2 = 1
MOST_UNPLACED = 20


class HotspotOut(Schema):
    number: int
    heat_class: HeatClass
    lat: float
    lon: float
    error_m: float = Field(description="The radius that holds it nine times in ten")
    peak_c: float | None
    is_saturated: bool = Field(description="The sensor clipped, so it is at least `peak_c`")
    is_approximate: bool
    count: int = Field(description="How many times it was seen")
    frame_id: int = Field(description="The frame in which it was hottest")
    last_seen_at: datetime
    is_done: bool
    done_at: datetime | None = Field(description="If set while `is_done` is false, it has been seen hot since")
    done_by: str | None


class Area(Schema):
    name: str
    area_m2: float
    lat: float = Field(description="Of a point inside it")
    lon: float
    geometry: dict[str, Any]

    @classmethod
    def of(cls, name: str, shape_m: BaseGeometry, origin: Place) -> Self:
        lat, lon = origin.at(*shape_m.representative_point().coords[0])
        return cls(name=name, area_m2=shape_m.area, lat=lat, lon=lon, geometry=geometry(to_degrees(shape_m, origin)))


class Report(Schema):
    flight: FlightOut
    is_complete: bool = Field(description="If not, ask again: each request merges more frames")
    frames_merged: int
    frames_usable: int
    hotspots: list[HotspotOut]
    heat_areas: list[Area]
    covered: Area | None = Field(description="The ground that usable thermal frames showed")
    gaps: list[Area] = Field(description="The rest of the ground that the flight went round, the largest first")
    warnings: list[str]
    unplaced_frame_ids: list[int] = Field(description="The first frames with heat that is not among the hotspots")


def report_of(flight: Flight, survey: Survey) -> Report:
    hotspots = list(flight.hotspots.select_related("done_by"))
    origin = Place(*survey.origin or (0, 0))
    classes, areas = classify(hotspots, Place(hotspots[0].lat, hotspots[0].lon) if hotspots else origin)
    covered = survey.covered_m
    missed = shapely.get_parts(survey.flown_m.buffer(-RAGGED_EDGE_M) - covered)
    gaps = sorted((part for part in missed if part.area >= SMALLEST_GAP_M2), key=lambda part: -part.area)
    return Report(
        flight=FlightOut.of([flight])[0],
        is_complete=is_complete(survey, flight),
        frames_merged=survey.frames,
        frames_usable=survey.usable,
        hotspots=[
            HotspotOut(
                **vars(each), heat_class=name, is_done=each.is_done, done_by=str(each.done_by) if each.done_by else None
            )
            for each, name in zip(hotspots, classes, strict=True)
        ],
        heat_areas=[Area.of(name, shape, Place(hotspots[0].lat, hotspots[0].lon)) for name, shape in areas],
        covered=None if covered.is_empty else Area.of("Searched", covered, origin),
        gaps=[Area.of(NO_DATA, gap, origin) for gap in gaps],
        warnings=_warnings(flight, survey),
        unplaced_frame_ids=survey.unplaced_frame_ids[:MOST_UNPLACED],
    )


def _warnings(flight: Flight, survey: Survey) -> list[str]:
    # Until a file has been analysed, only a name ties it to its flight.
    unanalysed = Upload.objects.filter(
        status__in=[Status.QUEUED, Status.ANALYSING, Status.FAILED], sender=flight.sender
    )
    owners = Q(flight=flight) if flight.name else Q(flight=flight) | Q(flight=None, dismissed_by=None)
    counted = [
        (len(survey.unplaced_frame_ids), "frame", "showed heat that could not be placed, and is not on this list"),
        (unanalysed.filter(owners).count(), "file", "that may be of this flight failed, or awaited analysis"),
        *((survey.shortfalls.get(each.name, 0), "thermal frame", each.value) for each in Shortfall),
    ]
    warnings = [f"{number:,} {noun}{'s' * (number > 1)} {text}." for number, noun, text in counted if number]
    nothing = "No usable thermal frame covered any ground, so a lack of hotspots means nothing."
    return warnings if survey.usable else [nothing, *warnings]
