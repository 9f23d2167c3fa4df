"""Removing all that exercises have made, and nothing else.

The rows go under the event log's lock, which a worker also holds while it records a frame. So a frame being analysed is
either recorded first and removed here, or finds its upload gone and is dropped.
"""

from django.core.files.storage import default_storage

from monitor.accounts.models import key_of
from monitor.exercise import lock
from monitor.fleet.models import Drone, Flight
from monitor.incidents.models import Incident, Sighting
from monitor.ingest.models import Upload
from monitor.live import log


def remove_exercises() -> dict[str, int]:
    """How many drones, uploads and incidents there were."""
    drones = Drone.objects.filter(is_exercise=True)
    uploads = Upload.objects.filter(drone__is_exercise=True)
    incidents = Incident.objects.filter(frame__upload__in=uploads)
    with lock.stopped(), log.locked():
        counts = {"drones": drones.count(), "uploads": uploads.count(), "incidents": incidents.count()}
        files = list(uploads.exclude(file="").values_list("file", flat=True))
        Sighting.objects.filter(frame__upload__in=uploads).delete()
        incidents.delete()
        uploads.delete()
        Flight.objects.filter(sender__in=[key_of(drone) for drone in drones]).delete()
        drones.delete()
        if counts["drones"]:
            log.append("exercise.removed")
    for name in files:  # only now, so that a failed transaction leaves no row without its file
        default_storage.delete(name)
    return counts
