"""Hands each stream's newest frame to the queue, and only once its last one is done, so no backlog can form."""

import logging
import time
from datetime import datetime, timedelta

from django.core.files.base import ContentFile
from django.db import close_old_connections
from django.utils import timezone

from inference.stream import Shot, StreamReader, StreamState
from monitor.ingest.fields import UploadFields
from monitor.ingest.intake import accept
from monitor.ingest.limits import check_room
from monitor.ingest.models import Status, Upload
from monitor.ingest.telemetry import WIDEST_GAP
from monitor.streams.models import Stream, wanted_streams

logger = logging.getLogger(__name__)

FRAME_EVERY_S = 1
REPORT_EVERY_S = 2
POSE_PATIENCE = timedelta(seconds=1.2)


class Watch:
    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.reader = StreamReader(stream.address, stream.listens)
        self.reader.start()
        self._problem = ""
        self._shot: Shot | None = None
        self._upload: Upload | None = None
        self._taken_at = -float("inf")

    def step(self) -> None:
        if not self._shot and time.monotonic() - self._taken_at >= FRAME_EVERY_S and not self._last_is_pending():
            self._shot = self.reader.newest()
            self._taken_at = time.monotonic() if self._shot else self._taken_at
        if not (shot := self._shot):
            return
        captured_at = shot.received_at - timedelta(seconds=self.stream.delay_s)
        if timezone.now() - shot.received_at < POSE_PATIENCE and self._pose_is_on_its_way(captured_at):
            return
        self._shot, self._problem = None, ""
        try:
            check_room(len(shot.jpeg))
            file = ContentFile(shot.jpeg, f"stream {captured_at:%Y-%m-%d %H.%M.%S}.jpg")
            self._upload = accept(self.stream.drone, file, UploadFields.model_validate({"captured_at": captured_at}))
        except Exception as error:
            self._problem = f"Its frames cannot be stored: {error}"
            raise

    def report(self) -> None:
        state, reason = (StreamState.DOWN, self._problem) if self._problem else self.reader.status()
        row = Stream.objects.filter(id=self.stream.id)
        row.update(reported_state=state, reported_reason=reason, reported_at=timezone.now())

    def _last_is_pending(self) -> bool:
        unfinished = Upload.objects.filter(status__in=[Status.QUEUED, Status.ANALYSING])
        return bool(self._upload and unfinished.filter(id=self._upload.id).exists())

    def _pose_is_on_its_way(self, at: datetime) -> bool:
        """A pose between two fixes is worth a moment's wait."""
        latest = self.stream.drone.fixes.filter(at__gte=at - WIDEST_GAP).order_by("-at").first()
        return bool(latest and latest.at <= at)


class Watches:
    """Follows the admin's list of streams."""

    def __init__(self) -> None:
        self._by_source: dict[tuple[int, str, bool], Watch] = {}
        self._synced_at = -float("inf")

    def step(self) -> None:
        for action in (self._sync, *(watch.step for watch in self._by_source.values())):
            try:
                action()
            except Exception:
                logger.exception("Reading the streams failed")
                close_old_connections()

    def stop(self) -> None:
        for watch in self._by_source.values():
            watch.reader.stop()

    def _sync(self) -> None:
        if time.monotonic() - self._synced_at < REPORT_EVERY_S:
            return
        self._synced_at = time.monotonic()
        wanted = {(stream.id, stream.address, stream.listens): stream for stream in wanted_streams()}
        for source in self._by_source.keys() - wanted:
            self._by_source.pop(source).reader.stop()
        for source, stream in wanted.items():
            watch = self._by_source[source] = self._by_source.get(source) or Watch(stream)
            watch.stream = stream
            watch.report()
