"""Merges a flight's frames into its report when someone asks for it, never while a live frame waits.

Frames are numbered in commit order, so each call goes on from the last frame that was merged. It works outside the
event log's lock, and keeps its result only if nobody else has moved the survey on meanwhile.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import shapely

from inference.analysis import Verdict
from inference.geo.earth import Place
from inference.geo.spots import Patch, Spots
from monitor.fleet.models import Flight
from monitor.history.flights import frames_of
from monitor.history.models import Hotspot, Survey, Tally
from monitor.history.mop_up.reading import heat_in, patch_of, searched_by
from monitor.incidents.extent import slack_in
from monitor.ingest.models import Frame
from monitor.live import log

BATCH = 200
TOLERANCE_M = 0.25
BESIDE_THE_TRACK_M = 15
MEASURED = [*Patch.__annotations__, "is_fire_like", "is_saturated", "is_approximate", "frame", "last_seen_at"]


def advance(flight: Flight) -> Survey:
    """Merges the next batch, if there is one."""
    survey = Survey.objects.filter(flight=flight).first() or Survey(flight=flight)
    if is_complete(survey, flight):
        return survey
    began_at = survey.last_frame_id
    frames = list(frames_of(flight, began_at).select_related("upload").defer("heat_map")[:BATCH])
    hotspots = list(flight.hotspots.all())
    _add_heat(survey, hotspots, frames)
    _add_ground(survey, frames)
    survey.frames += len(frames)
    survey.last_frame_id = frames[-1].id if len(frames) == BATCH else flight.tally.last_frame_id

    with log.locked():
        stored = Survey.objects.filter(flight=flight).first() or Survey(flight=flight)
        if stored.last_frame_id != began_at or not _is_as_it_was(flight):
            return stored
        survey.save()
        for hotspot in hotspots:
            hotspot.pk = None  # it is found by its number
        Hotspot.objects.bulk_create(
            hotspots, update_conflicts=True, unique_fields=["flight", "number"], update_fields=MEASURED
        )
    return survey


def is_complete(survey: Survey, flight: Flight) -> bool:
    return survey.last_frame_id >= flight.tally.last_frame_id


def _is_as_it_was(flight: Flight) -> bool:
    """Not removed, nor joined with another flight. It may have gained frames."""
    return Tally.objects.filter(flight=flight, joins=flight.tally.joins).exists()


def _add_heat(survey: Survey, hotspots: list[Hotspot], frames: Sequence[Frame]) -> None:
    spots = Spots(replace(each.patch, count=each.count if survey.frames else 0) for each in hotspots)
    for frame in frames:
        heat = heat_in(frame)
        placed = [(each, patch) for each in heat if (patch := patch_of(each))]
        if len(placed) < len(heat):
            survey.unplaced_frame_ids.append(frame.id)
        indexes = spots.add([patch for _, patch in placed], slack_in(frame, spots.spots)) if placed else []
        for (each, _), index in zip(placed, indexes, strict=True):
            if index == len(hotspots):
                number = hotspots[-1].number + 1 if hotspots else 1
                hotspots.append(
                    Hotspot(flight_id=survey.pk, number=number, frame=frame, last_seen_at=frame.captured_at)
                )
            _note(hotspots[index], each, frame, spots.spots[index])
    for hotspot, spot in zip(hotspots, spots.spots, strict=True):
        vars(hotspot).update(asdict(spot))


def _note(hotspot: Hotspot, heat: dict[str, Any], frame: Frame, spot: Patch) -> None:
    hotspot.last_seen_at = max(hotspot.last_seen_at, frame.captured_at)
    hotspot.is_fire_like |= heat["verdict"] == Verdict.ALERT
    if spot.peak_c is not None and heat["peak_c"] == spot.peak_c:
        hotspot.frame, hotspot.is_saturated = frame, heat.get("saturated", False)
        hotspot.is_approximate = bool(frame.thermal and frame.thermal["approximate"])


def _add_ground(survey: Survey, frames: Sequence[Frame]) -> None:
    track = [Place(frame.lat, frame.lon) for frame in frames if frame.lat is not None and frame.lon is not None]
    survey.origin = survey.origin or (track[0] if track else None)
    origin = Place(*survey.origin) if survey.origin else None
    shortfalls, searched = Counter(survey.shortfalls), []
    for frame in frames:
        ground, of_frame = searched_by(frame, origin)
        shortfalls.update(each.name for each in of_frame)
        searched += [ground] if ground else []
    survey.shortfalls, survey.usable = shortfalls, survey.usable + len(searched)
    if origin and track:
        covered = shapely.union_all([*searched, survey.covered_m]).simplify(TOLERANCE_M)
        beside = shapely.MultiPoint([origin.offset_to(*each) for each in track]).convex_hull.buffer(BESIDE_THE_TRACK_M)
        flown = shapely.GeometryCollection([covered, beside, survey.flown_m]).convex_hull
        survey.covered, survey.flown = covered.wkb, flown.wkb
