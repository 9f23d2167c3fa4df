"""Frames of exact ground, taken straight down."""

from dataclasses import replace
from datetime import timedelta

from inference.media.frame import Modality
from monitor.ingest import queue
from monitor.ingest.recording import record
from tests.apps.scenes import NOON, ORIGIN, analysis_of, ground, queued, seen

RING = ((-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1))


def square(east, north, side_m, origin=ORIGIN):
    return [origin.at(east + x * side_m / 2, north + y * side_m / 2)[::-1] for x, y in RING]


def shoot(sender, *detections, east=0, north=0, side_m=100, at=NOON, at_s=0, thermal=False, unseen=None, **fields):
    origin = fields.pop("origin", ORIGIN)
    footprint = fields.pop("footprint", square(east, north, side_m, origin))
    lat, lon = origin.at(east, north)
    queued(sender, **{"captured_at": at + timedelta(seconds=at_s), "lat": lat, "lon": lon, "hfov": 60, **fields})
    upload = queue.claim()
    analysis = analysis_of(upload, *detections, modality=Modality.THERMAL if thermal else Modality.RGB, unseen=unseen)
    return record(upload, replace(analysis, footprint=footprint))


def heat(east=0, north=0, peak_c=200, error_m=5, **options):
    return seen(ground(east, north, error_m), "heat", peak_c=peak_c, **options)
