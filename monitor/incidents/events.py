"""Each event carries the whole new state of its subject, so that a console may apply one twice."""

from collections.abc import Sequence

from monitor.incidents.models import Incident, Sighting
from monitor.incidents.schemas import IncidentOut, SightingOut
from monitor.ingest.models import Frame
from monitor.live import log


def incident_changed(incident: Incident, change: str, cause: Frame | None = None) -> None:
    log.append(
        f"incident.{change}",
        upload_id=str(cause.upload_id) if cause else None,
        incident=IncidentOut.from_orm(incident).model_dump(),
    )


def review_listed(sighting: Sighting) -> None:
    upload_id = str(sighting.frame.upload_id)
    log.append("review.listed", upload_id=upload_id, sighting=SightingOut.from_orm(sighting).model_dump())


def review_cleared(sightings: Sequence[Sighting]) -> None:
    log.append("review.cleared", sighting_ids=[sighting.id for sighting in sightings])
