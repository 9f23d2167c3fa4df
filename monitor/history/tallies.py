"""Keeps each flight's tally. Both receivers run under the event log's lock, as a frame is recorded."""

from typing import Any

from django.db.models import F
from django.db.models.functions import Greatest, Least

from inference.analysis import Verdict
from inference.media.frame import Modality
from monitor.fleet.models import Flight
from monitor.history.models import Survey, Tally
from monitor.ingest.models import Frame

COUNTS = ("frames", "alerts", "unsure", "unseen", "thermal", "unzoned", "joins")


def count_frame(frame: Frame, **_: Any) -> None:
    tally = Tally(
        pk=frame.upload.flight_id,
        realm=frame.upload.realm,
        first_frame_id=frame.id,
        last_frame_id=frame.id,
        frames=1,
        alerts=int(frame.verdict == Verdict.ALERT),
        unsure=int(frame.verdict == Verdict.REVIEW),
        unseen=int(bool(frame.could_not_see)),
        thermal=int(frame.modality == Modality.THERMAL),
        unzoned=int(frame.shutter_at not in (None, frame.captured_at)),
    )
    _add(tally)


def join_flights(kept: Flight, other: Flight, **_: Any) -> None:
    """The kept flight's report is merged again from its first frame, onto the hotspots that it has numbered."""
    if tally := Tally.objects.filter(flight=other).first():
        tally.flight, tally.joins = kept, tally.joins + 1
        _add(tally)
    Survey.objects.filter(flight=kept).delete()
    number = max(kept.hotspots.values_list("number", flat=True), default=0)
    for hotspot in other.hotspots.exclude(done_at=None):  # a crew's work is all that cannot be worked out again
        hotspot.flight, hotspot.number = kept, (number := number + 1)
        hotspot.save()


def _add(tally: Tally) -> None:
    if not Tally.objects.filter(pk=tally.pk).update(
        first_frame_id=Least("first_frame_id", tally.first_frame_id),
        last_frame_id=Greatest("last_frame_id", tally.last_frame_id),
        **{name: F(name) + getattr(tally, name) for name in COUNTS},
    ):
        tally.save(force_insert=True)
