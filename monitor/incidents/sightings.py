"""From the boxes of a frame to its sightings: a flame and the smoke over it are one fire, not two."""

import math
from collections.abc import Sequence
from dataclasses import asdict

from django.conf import settings

from inference.analysis import SOURCES, Detection, Verdict
from inference.geo.spots import Patch
from inference.media.metadata.rotation import turn_between
from monitor.incidents.models import Observation, Sighting
from monitor.ingest.models import Frame

TOUCHING = 0.03  # of the picture's long side
SAME_SPOT_M = 30


def sightings_in(frame: Frame, detections: Sequence[Detection]) -> list[Sighting]:
    """Unsaved, alerts first. Each is placed by its source: its flame or heat, or else its lowest smoke."""
    reach = TOUCHING * max(frame.width, frame.height)
    groups: list[tuple[Sighting, list[Detection]]] = []
    for detection in sorted(detections, key=_sources_first):
        sighting = sighting_of(frame, detection)
        for group, members in groups:
            # Flames come first, so smoke never joins two of them together.
            is_elsewhere = sighting.on_the_ground and settings.MERGE_DISTANCE_M < sighting.metres_from(group) < math.inf
            near = (member for member in members if not (is_elsewhere and _is_behind(member, detection)))
            joined = (_joins(detection, member, reach, _agree(sighting, group)) for member in near)
            if _indistinguishable(group, sighting) or any(joined):
                group.merge(sighting)
                members.append(detection)
                break
        else:
            groups.append((sighting, [detection]))
    return sorted((group for group, _ in groups), key=lambda group: (not group.is_alert, -group.score))


def twin_of(sighting: Sighting, in_partner: Sequence[Sighting]) -> Sighting | None:
    """The same fire in the other picture of the shot."""
    return min((other for other in in_partner if _agree(sighting, other)), key=sighting.metres_from, default=None)


def placing(sighting: Observation) -> tuple[bool, bool, float]:
    """A sort key: the best placed first."""
    return not sighting.on_the_ground, not sighting.method, sighting.error_m or 0


def _sources_first(detection: Detection) -> tuple[bool, bool, float]:
    is_source = detection.label in SOURCES
    return detection.verdict != Verdict.ALERT, not is_source, -(detection.score if is_source else detection.box[3])


def sighting_of(frame: Frame, detection: Detection) -> Sighting:
    # Flights that nobody named may yet be joined, so all of a sender's are taken to share a compass error.
    flight_id = frame.upload.flight_id if frame.upload.fields.flight else None
    sighting = Sighting(
        frame=frame,
        realm=frame.upload.realm,
        sender=frame.sender,
        flight_key=f"flight:{flight_id}" if flight_id else frame.sender,
        captured_at=frame.captured_at,
        labels=[detection.label],
        score=detection.score,
        peak_c=detection.peak_c,
        is_alert=detection.verdict == Verdict.ALERT,
        models_used=[detection.model],
    )
    sighting.place_at(detection.location)
    if detection.label in SOURCES and (circle := sighting.circle):
        patch = Patch(*circle, detection.radius_m or 0, detection.peak_c)
        sighting.patches = [asdict(patch)]
    return sighting


def _joins(detection: Detection, member: Detection, reach: float, places_agree: bool) -> bool:
    a, b = detection.box, member.box
    across, down = max(a[0] - b[2], b[0] - a[2]), max(a[1] - b[3], b[1] - a[3])
    # A plume is often boxed only where it is thickest, some way above what it rises from.
    rises_from_it = detection.label == "smoke" and across < 0 and 0 < b[1] - a[3] <= a[3] - a[1]
    if max(across, down) > reach and not rises_from_it:
        return False
    if member.label in SOURCES:
        return True
    if detection.label in SOURCES:
        return detection.verdict != member.verdict
    # The upper part of a plume is located far behind its base. A plume beside it has a base of its own.
    return across < 0 or places_agree


def _is_behind(source: Detection, smoke: Detection) -> bool:
    """Smoke does not rise from a flame that shows beside its upper half."""
    return smoke.label == "smoke" and source.label in SOURCES and source.box[3] < (smoke.box[1] + smoke.box[3]) / 2


def _agree(a: Sighting, b: Sighting) -> bool:
    """Whether two things seen from one spot at one moment could be in one place."""
    if a.on_the_ground and b.on_the_ground:
        return a.metres_from(b) <= max(SAME_SPOT_M, math.hypot(a.error_m or 0, b.error_m or 0))
    if not a.location or not b.location or a.location.bearing_deg is None or b.location.bearing_deg is None:
        return True
    allowed_deg = math.hypot(a.location.bearing_error_deg or 0, b.location.bearing_error_deg or 0)
    return turn_between(a.location.bearing_deg, b.location.bearing_deg) <= allowed_deg


def _indistinguishable(a: Sighting, b: Sighting) -> bool:
    """With no direction to tell them apart, everything in a picture is one sighting."""
    return all(not each.location or each.location.bearing_deg is None for each in (a, b))
