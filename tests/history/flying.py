"""Frames of exact ground, taken straight down; and whole surveys, with the errors of a real drone."""

import math
from dataclasses import replace
from datetime import timedelta

import numpy as np

from inference.geo import footprint, locate
from inference.media.frame import Modality
from inference.media.metadata import Accuracy, Overrides, metadata_for
from monitor.ingest import queue
from monitor.ingest.recording import record
from tests.apps.scenes import NOON, ORIGIN, SIZE_WH, analysis_of, ground, queued, seen

RING = ((-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1))
RADIOMETRIC = {"width": 640, "max_c": 200.0, "approximate": False, "relative_only": False, "certain": True}
HEIGHT_M, HFOV = 80, 45


def square(east, north, side_m, origin=ORIGIN):
    return [origin.at(east + x * side_m / 2, north + y * side_m / 2)[::-1] for x, y in RING]


def shoot(sender, *detections, east=0, north=0, side_m=100, at=NOON, at_s=0, thermal=None, unseen=None, **fields):
    """`thermal` is how the frame differs from a radiometric one."""
    origin, content, clock = fields.pop("origin", ORIGIN), fields.pop("content", None), fields.pop("clock", None)
    in_view = fields.pop("footprint", square(east, north, side_m, origin))
    lat, lon = origin.at(east, north)
    queued(
        sender, content, **{"captured_at": at + timedelta(seconds=at_s), "lat": lat, "lon": lon, "hfov": 60, **fields}
    )
    upload = queue.claim()
    analysis = analysis_of(upload, *detections, unseen=unseen)
    if clock:
        analysis = replace(analysis, metadata=replace(analysis.metadata, captured_at=None, clock=clock))
    if thermal is not None:
        analysis = replace(analysis, modality=Modality.THERMAL, thermal=RADIOMETRIC | thermal)
    return record(upload, replace(analysis, footprint=in_view))


def sweep(sender, *detections, **options):
    return shoot(sender, *detections, **{"thermal": {}, "mode": "mop-up", **options})


def heat(east=0, north=0, peak_c=200, error_m=5, weak=False, **more):
    return replace(seen(ground(east, north, error_m), "heat", weak, peak_c=peak_c), **more)


def survey(stumps, lanes=8, frames_a_lane=50, seed=0):
    """Up and down lanes 35 m apart, 4 m a frame. Gives each frame's detections and its options for `sweep`.

    Most of each pose error lasts the whole flight, and the rest changes from frame to frame.
    """
    random, accuracy = np.random.default_rng(seed), Accuracy()
    sigmas = np.array([accuracy.position_m, accuracy.position_m, 2, accuracy.yaw_deg, accuracy.tilt_deg])
    lasting = random.normal(0, sigmas * math.sqrt(0.8))
    focal_px = SIZE_WH[0] / 2 / math.tan(math.radians(HFOV / 2))
    for index in range(lanes * frames_a_lane):
        lane, step = divmod(index, frames_a_lane)
        ahead = -1 if lane % 2 else 1
        east, north = 35 * lane, 4 * (step if ahead > 0 else frames_a_lane - 1 - step)
        off_east, off_north, up, turn, tilt = lasting + random.normal(0, sigmas * math.sqrt(0.2))
        pose = {
            "height_m": HEIGHT_M + up,
            "yaw": (90 - 90 * ahead + turn) % 360,
            "pitch": -90 + abs(tilt),
            "hfov": HFOV,
        }
        metadata = metadata_for(SIZE_WH, Overrides(**ORIGIN.at(east + off_east, north + off_north)._asdict(), **pose))
        detections = []
        for stump_east, stump_north, peak_c in stumps:
            x = SIZE_WH[0] / 2 + ahead * (stump_east - east) * focal_px / HEIGHT_M
            y = SIZE_WH[1] / 2 - ahead * (stump_north - north) * focal_px / HEIGHT_M
            if 0 < x < SIZE_WH[0] and 0 < y < SIZE_WH[1] and random.random() < 0.85:  # the canopy hides some
                box = (x - 8, y - 8, x + 8, y + 8)
                found = seen(
                    locate(metadata, x, y, None), "heat", peak_c < 90, box, peak_c - random.integers(10).item()
                )
                detections.append(replace(found, radius_m=0.4))
        place = {"east": east + off_east, "north": north + off_north, "footprint": footprint(metadata)}
        yield detections, {"at_s": index, **place, **pose}
