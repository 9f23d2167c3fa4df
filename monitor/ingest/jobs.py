"""An upload, in the form that an analyser takes."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from datetime import timedelta
from pathlib import Path

from django.conf import settings

from inference.jobs import Circumstances, StillJob, SurveyJob
from inference.media.errors import UnreadableMedia
from inference.media.metadata import Overrides
from inference.media.metadata.clock import in_zone
from monitor.ingest.configuration import clock_zone
from monitor.ingest.models import Upload
from monitor.ingest.telemetry import pose_at
from monitor.maps.models import terrain_at_hand
from monitor.system.storage import storage

WAIT_S = 0.25
CLIP_NEEDED_FOR = timedelta(minutes=20)


def still_job(upload: Upload) -> StillJob:
    try:
        with upload.file.open() as file:
            return StillJob(file.read(), circumstances_of(upload), _reported_pose(upload))
    except FileNotFoundError as error:
        raise UnreadableMedia("The file is missing from the server's storage.") from error


def survey_job(upload: Upload, meanwhile: Callable[[], None] = lambda: None) -> SurveyJob:
    """Fetching a video may take minutes, throughout which it calls `meanwhile`."""
    sidecar = _fetched(str(upload.sidecar.file), meanwhile) if upload.sidecar else None
    return SurveyJob(_fetched(str(upload.file), meanwhile), sidecar, circumstances_of(upload))


def circumstances_of(upload: Upload) -> Circumstances:
    zone, fields = clock_zone(upload.drone.time_zone if upload.drone else ""), upload.fields
    return Circumstances(
        fields.overrides, zone, fields.modality, upload.mop_up, terrain_at_hand(), settings.MAX_STILL_PIXELS
    )


def _reported_pose(upload: Upload) -> Overrides | None:
    """Only for a stated capture time: where the drone was when a file arrived says nothing about the picture."""
    stated, drone = upload.fields.captured_at, upload.drone
    if not stated or not drone or upload.fields.fix:
        return None
    at = in_zone(stated, clock_zone(drone.time_zone))
    return pose_at(drone.id, at) if at else None


def _fetched(name: str, meanwhile: Callable[[], None]) -> Path:
    path: Future[Path] = Future()

    def fetch() -> None:
        try:
            path.set_result(storage.local_path(name, CLIP_NEEDED_FOR))
        except Exception as error:  # noqa: BLE001 - raised again below
            path.set_exception(error)

    threading.Thread(target=fetch, daemon=True).start()  # not an executor's, which would hold up stopping
    while not wait([path], WAIT_S).done:
        meanwhile()
    return path.result()
