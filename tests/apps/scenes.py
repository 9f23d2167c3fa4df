"""Uploads and analyses made to order, so that grouping can be tested on exact geometry."""

import itertools
import math
from datetime import UTC, datetime, timedelta
from io import BytesIO

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from inference.analysis import Analysis, Detection, Verdict
from inference.geo import Location, Method
from inference.geo.earth import Place
from inference.media.frame import Modality
from inference.media.metadata import metadata_for
from monitor.ingest import queue
from monitor.ingest.fields import UploadFields
from monitor.ingest.intake import accept
from monitor.ingest.recording import record
from monitor.live import log

ORIGIN = Place(39.2, -8.4)
NOON = datetime(2024, 7, 1, 12, tzinfo=UTC)
SIZE_WH = (1000, 800)
MP4_HEAD = b"\0\0\0\x18ftypisom\0\0\2\0isommp41"
_serial = itertools.count()


def jpeg(size_wh=(64, 48)):
    """Never the same bytes twice."""
    Image.new("RGB", size_wh, "green").save(encoded := BytesIO(), "JPEG", comment=str(next(_serial)))
    return encoded.getvalue()


def queued(sender, content=None, **fields):
    return accept(sender, SimpleUploadedFile("a.jpg", content or jpeg()), UploadFields(**fields))


def ground(east=0, north=0, error_m=20):
    sigma = error_m / 2.146
    drone = ORIGIN.at(east, north - 100)
    return Location(Method.FLAT, *ORIGIN.at(east, north), error_m, *drone, 0, 5, 140, sigma, sigma)


def bearing(from_m, towards_m):
    degrees = math.degrees(math.atan2(towards_m[0] - from_m[0], towards_m[1] - from_m[1])) % 360
    return Location(Method.BEARING, None, None, None, *ORIGIN.at(*from_m), degrees, 3)


def under_the_drone(east=0, north=0):
    return Location(Method.DRONE, *ORIGIN.at(east, north), 1000, *ORIGIN.at(east, north))


def seen(location=None, label="fire", weak=False, box=(100, 100, 200, 200), peak_c=None, radius_m=None, score=0.9):
    score, verdict = (0.4, Verdict.REVIEW) if weak else (score, Verdict.ALERT)
    return Detection(label, score, box, verdict, "m@1", peak_c, location=location, radius_m=radius_m)


def event_types():
    return [event["type"] for event in log.after(0, limit=1000)]


def analysis_of(upload, *detections, modality=Modality.RGB, unseen=None, footprint=None):
    metadata = metadata_for(SIZE_WH, upload.fields.overrides)
    return Analysis(metadata, SIZE_WH, modality, 0.5, list(detections), unseen=unseen, footprint=footprint)


def report(sender, *detections, at_s=0, modality=Modality.RGB, unseen=None, footprint=None, **fields):
    queued(sender, **{"captured_at": NOON + timedelta(seconds=at_s), **fields})
    upload = queue.claim()
    return record(upload, analysis_of(upload, *detections, modality=modality, unseen=unseen, footprint=footprint))
