"""Fire that only a person has vouched for: on the review list, or in a frame that the models passed."""

from inference.analysis import Detection, Verdict
from inference.geo import Terrain, locate
from monitor.accounts.models import User
from monitor.incidents import actions, events, extent, steps
from monitor.incidents.grouping import new_incident
from monitor.incidents.models import Incident, Sighting
from monitor.incidents.sightings import sighting_of
from monitor.incidents.steps import ConflictError
from monitor.ingest.models import METADATA, Frame
from monitor.live import log
from monitor.maps.models import terrain_paths

CLICK_SPREAD = 0.01  # of the picture's width


@log.locked()
def escalate(sighting: Sighting, user: User) -> Incident:
    _must_be_listed(sighting)
    events.review_cleared([sighting])
    return _open(sighting, user, "Opened from the review list")


@log.locked()
def dismiss(sighting: Sighting, user: User) -> None:
    _must_be_listed(sighting)
    sighting.dismissed_by = user
    sighting.save()
    events.review_cleared([sighting])


def open_on_frame(frame: Frame, user: User, label: str, x: float, y: float) -> Incident:
    """At the pixel where the fire meets the ground. No model scored it, so its score is 0."""
    terrain = Terrain(paths) if (paths := terrain_paths()) else None
    location = locate(METADATA.validate_python(frame.metadata), x, y, terrain, spread_px=CLICK_SPREAD * frame.width)
    sighting = sighting_of(frame, Detection(label, 0, (x, y, x, y), Verdict.ALERT, "", location=location))
    sighting.models_used, sighting.marked_xy = [], [x, y]
    with log.locked():
        sighting.save()
        return _open(sighting, user, "Opened by hand")


def _open(sighting: Sighting, user: User, text: str) -> Incident:
    """Whoever opens it is looking at it, so it is theirs."""
    incident = new_incident(sighting, user)
    extent.add(incident, [sighting])
    extent.outline(incident, [sighting])
    steps.record(incident, "opened", text, user, cause=sighting.frame)
    actions.claim(incident, user)
    return incident


def _must_be_listed(sighting: Sighting) -> None:
    sighting.refresh_from_db()
    if sighting.incident_id:
        raise ConflictError(f"This sighting is now part of incident {sighting.incident_id}.")
    if sighting.dismissed_by:
        raise ConflictError(f"{sighting.dismissed_by} has already dismissed this sighting.")
