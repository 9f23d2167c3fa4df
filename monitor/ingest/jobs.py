"""An upload, in the form that an analyser takes."""

from pathlib import Path

from django.conf import settings

from inference.jobs import Circumstances, StillJob, SurveyJob
from inference.media.errors import UnreadableMedia
from inference.media.metadata import Overrides
from inference.media.metadata.clock import in_zone
from monitor.ingest.configuration import clock_zone
from monitor.ingest.models import Upload
from monitor.ingest.telemetry import pose_at
from monitor.maps.models import terrain_paths


def still_job(upload: Upload) -> StillJob:
    try:
        with upload.file.open() as file:
            return StillJob(file.read(), circumstances_of(upload), _reported_pose(upload))
    except FileNotFoundError as error:
        raise UnreadableMedia("The file is missing from the server's storage.") from error


def survey_job(upload: Upload) -> SurveyJob:
    sidecar = Path(upload.sidecar.file.path) if upload.sidecar else None
    return SurveyJob(Path(upload.file.path), sidecar, circumstances_of(upload))


def circumstances_of(upload: Upload) -> Circumstances:
    zone, fields = clock_zone(upload.drone.time_zone if upload.drone else ""), upload.fields
    return Circumstances(
        fields.overrides, zone, fields.modality, upload.mop_up, terrain_paths(), settings.MAX_STILL_PIXELS
    )


def _reported_pose(upload: Upload) -> Overrides | None:
    """Only for a stated capture time: where the drone was when a file arrived says nothing about the picture."""
    stated, drone = upload.fields.captured_at, upload.drone
    if not stated or not drone or upload.fields.fix:
        return None
    at = in_zone(stated, clock_zone(drone.time_zone))
    return pose_at(drone.id, at) if at else None
