"""Storing an analysis. The frame, whatever follows from it, and the end of the upload commit together."""

import logging
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from django.core.files.base import ContentFile
from django.db.models import Q, QuerySet

from inference.analysis import Analysis, Verdict
from inference.jobs import Sampled
from inference.media.metadata import Pose
from monitor.fleet.models import Drone, State
from monitor.ingest import queue
from monitor.ingest.flights import file_under_flight
from monitor.ingest.models import METADATA, Frame, Part, Realm, Upload
from monitor.ingest.pairing import pair
from monitor.ingest.signals import frame_recorded
from monitor.live import log

logger = logging.getLogger(__name__)

EARLIEST_CAPTURE = datetime(2010, 1, 1, tzinfo=UTC)  # a camera whose clock was reset starts in 1970 or 2000
CLOCK_DRIFT = timedelta(minutes=5)
IN_A_RUN = timedelta(seconds=10)


def record(upload: Upload, analysis: Analysis) -> Frame | None:
    frame = _frame(upload, analysis, upload.received_at)
    with log.locked():
        return _store(frame, analysis) if queue.finish(upload) else None


def record_sample(part: Part, sample: Sampled) -> Frame | None:
    """The part moves on in the same transaction, so no frame of a video is recorded twice."""
    upload = part.upload
    # With no clock of its own, a video is taken to have ended as it arrived.
    before_arrival = timedelta(seconds=(upload.duration_s or 0) - sample.at_s)
    frame = _frame(upload, sample.analysis, upload.received_at - before_arrival)
    frame.clip_s = sample.at_s
    if sample.jpeg:
        with suppress(OSError):  # on a full disk, an alert without its picture is better than none
            frame.picture.save(f"{upload.id}-{sample.at_s:.3f}.jpg", ContentFile(sample.jpeg), save=False)
    with log.locked():
        if queue.renew(part, resume_s=sample.resume_s, warning=part.warning):
            part.resume_s = sample.resume_s
            return _store(frame, sample.analysis)
    frame.picture.delete(save=False)
    return None


def _store(frame: Frame, analysis: Analysis) -> Frame:
    frame.save()
    file_under_flight(frame)
    pair(frame)
    _update_drone(frame, analysis.metadata.pose)
    frame_recorded.send(Frame, frame=frame, detections=analysis.detections)
    logger.debug("Frame %d is %s", frame.id, frame.verdict)
    return frame


def _frame(upload: Upload, analysis: Analysis, otherwise_at: datetime) -> Frame:
    pose, stated = analysis.metadata.pose, analysis.metadata.captured_at
    captured_at = stated if stated and EARLIEST_CAPTURE <= stated <= upload.received_at + CLOCK_DRIFT else None
    heat_map = None if analysis.verdict == Verdict.CLEAR else analysis.heat_map
    return Frame(
        upload=upload,
        sender=upload.sender,
        captured_at=captured_at or otherwise_at,
        shutter_at=captured_at or _by_its_own_clock(analysis),
        modality=analysis.modality,
        width=analysis.size_wh[0],
        height=analysis.size_wh[1],
        metadata=METADATA.dump_python(analysis.metadata, mode="json"),
        lat=pose.lat if pose else None,
        lon=pose.lon if pose else None,
        footprint=analysis.footprint,
        thermal=analysis.thermal,
        verdict=analysis.verdict,
        score=analysis.score,
        could_not_see=analysis.unseen or "",
        detections=[detection.as_json() for detection in analysis.detections],
        heat_map=None if heat_map is None else heat_map.tolist(),
    )


def _by_its_own_clock(analysis: Analysis) -> datetime | None:
    clock = analysis.metadata.clock
    return clock.replace(tzinfo=UTC) if clock and 1900 < clock.year < 9000 else None


def _update_drone(frame: Frame, pose: Pose | None) -> None:
    if not frame.upload.drone_id or frame.upload.is_bulk or frame.upload.realm == Realm.ARCHIVE:
        return  # an import must not make a drone look as if it were watching now
    drone = Drone.objects.filter(id=frame.upload.drone_id)
    received_at = frame.upload.received_at
    _infer_flight(drone, frame, pose)
    drone.filter(Q(last_frame_at=None) | Q(last_frame_at__lte=received_at)).update(
        last_frame_at=received_at, last_frame_id=frame.id, could_not_see=frame.could_not_see
    )
    if frame.lat is not None:
        drone.filter(Q(position_at=None) | Q(position_at__lte=frame.captured_at)).update(
            lat=frame.lat, lon=frame.lon, position_at=frame.captured_at
        )


def _infer_flight(drone: QuerySet[Drone], frame: Frame, pose: Pose | None) -> None:
    """A drone that sends no telemetry is flying while fresh pictures from a height follow one another."""
    received_at = frame.upload.received_at
    if pose and pose.height_m is not None and received_at - frame.captured_at < IN_A_RUN:
        drone.filter(
            Q(telemetry_at=None) | Q(telemetry_at__lt=received_at - CLOCK_DRIFT),
            last_frame_at__range=(received_at - IN_A_RUN, received_at),
        ).update(state=State.at_height(pose.height_m))
