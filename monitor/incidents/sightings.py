"""From the boxes of a frame to its sightings: a flame and the smoke over it are one fire, not two."""

import math
from collections.abc import Sequence

from inference.analysis import Detection, Verdict
from monitor.incidents.models import Observation, Sighting
from monitor.ingest.models import Frame

SOURCES = ("heat", "fire")
TOUCHING = 0.03  # of the picture's long side
SAME_SPOT_M = 30


def sightings_in(frame: Frame, detections: Sequence[Detection]) -> list[Sighting]:
    """Unsaved, alerts first. Each is placed by its source: its flame or heat, or else its lowest smoke."""
    reach = TOUCHING * max(frame.width, frame.height)
    groups: list[tuple[Sighting, list[Detection]]] = []
    for detection in sorted(detections, key=_sources_first):
        sighting = _sighting(frame, detection)
        for group, members in groups:
            # Flames come first, so smoke never joins two of them together.
            if any(_touch(detection, member, reach) for member in members) or _indistinguishable(group, sighting):
                group.merge(sighting)
                members.append(detection)
                break
        else:
            groups.append((sighting, [detection]))
    return sorted((group for group, _ in groups), key=lambda group: (not group.is_alert, -group.score))


def twin_of(sighting: Sighting, in_partner: Sequence[Sighting]) -> Sighting | None:
    """The same fire in the other picture of the shot."""

    def gap_m(other: Sighting) -> float:
        return sighting.metres_from(other) if sighting.on_the_ground and other.on_the_ground else 0

    def agrees(other: Sighting) -> bool:
        return gap_m(other) <= max(SAME_SPOT_M, math.hypot(sighting.error_m or 0, other.error_m or 0))

    return min(filter(agrees, in_partner), key=gap_m, default=None)


def placing(sighting: Observation) -> tuple[bool, bool, float]:
    """A sort key: the best placed first."""
    return not sighting.on_the_ground, not sighting.method, sighting.error_m or 0


def _sources_first(detection: Detection) -> tuple[bool, bool, float]:
    is_source = detection.label in SOURCES
    return detection.verdict != Verdict.ALERT, not is_source, -(detection.score if is_source else detection.box[3])


def _sighting(frame: Frame, detection: Detection) -> Sighting:
    flight_id = frame.upload.flight_id
    sighting = Sighting(
        frame=frame,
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
    return sighting


def _touch(detection: Detection, member: Detection, reach: float) -> bool:
    if detection.label in SOURCES and member.label not in SOURCES and detection.verdict == member.verdict:
        return False
    a, b = detection.box, member.box
    return max(a[0] - b[2], b[0] - a[2], a[1] - b[3], b[1] - a[3]) <= reach


def _indistinguishable(a: Sighting, b: Sighting) -> bool:
    """With no direction to tell them apart, everything in a picture is one sighting."""
    return all(not each.location or each.location.bearing_deg is None for each in (a, b))
