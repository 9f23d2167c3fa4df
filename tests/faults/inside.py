"""What a test asks of a site's database and broker. It runs in `manage.py shell`, with that site's settings."""

import json
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from asgiref.sync import async_to_sync
from django.db import Error, connection
from django.db.models import Count
from django.utils import timezone

from monitor.accounts.models import Token, User
from monitor.fleet.models import Drone
from monitor.incidents.models import Sighting
from monitor.ingest import queue
from monitor.ingest.models import Status, Upload
from monitor.live import log
from monitor.maps.models import OfflineMap

UNFINISHED = Upload.objects.filter(status__in=[Status.QUEUED, Status.ANALYSING])
_waits_s = [0]


def serve():
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        print(json.dumps(globals()[name](*arguments), default=str), flush=True)
        connection.close()


def enrol(drones):
    return [Token.issue(Drone.objects.create(name=f"Drone {number}")) for number in range(drones)]


def enrol_viewers(many):
    return [Token.issue(User.objects.create(username=f"viewer{number}")) for number in range(many)]


def add_map():
    bounds = dict.fromkeys(("west", "south", "east", "north", "min_zoom", "max_zoom"), 0)
    return OfflineMap.objects.create(name="District", file="maps/district.pmtiles", **bounds).id


def count(*statuses):
    return Upload.objects.filter(status__in=statuses).count()


def deliver_again():
    """Gives out afresh whatever is being analysed now, and floods the broker with tasks."""
    Upload.objects.filter(status=Status.ANALYSING).update(leased_until=timezone.now())
    queue.requeue_abandoned()
    for _ in range(50):
        queue.wake_a_worker()


def broadcast(event):
    async_to_sync(log.broadcast)([event])


def use_connections_at_once(many):
    together = threading.Barrier(many)

    def use(_):
        (answer,) = connection.cursor().execute("SELECT 1").fetchone()
        together.wait()
        connection.close()
        return answer

    with ThreadPoolExecutor(many) as threads:
        return list(threads.map(use, range(many)))


def lock_the_log_behind_a_frozen_writer():
    log.LONGEST_STALL, holding = "1s", threading.Event()

    def freeze():
        with log.locked():
            holding.set()
            threading.Event().wait()

    threading.Thread(target=freeze, daemon=True).start()
    holding.wait()
    connection.cursor().execute("SET lock_timeout = '60s'")
    with log.locked():
        return "locked"


def time_the_waits():
    def watch():
        while True:
            with suppress(Error):
                if oldest := UNFINISHED.exclude(name__startswith="poison").order_by("received_at").first():
                    _waits_s.append((timezone.now() - oldest.received_at).total_seconds())
            connection.close()
            time.sleep(0.5)

    threading.Thread(target=watch, daemon=True).start()


def census():
    uploads = Upload.objects.annotate(frame_count=Count("frames"))
    return {
        "uploads": list(uploads.values("id", "name", "status", "error", "frame_count")),
        "files_missing": [each.name for each in Upload.objects.all() if not each.file.storage.exists(each.file.name)],
        "sightings": list(Sighting.objects.values_list("frame__upload__name", "incident_id")),
        "events": log.after(0, limit=10**6),
        "longest_wait_s": max(_waits_s),
    }
