"""How long stills wait and take, counted in the transaction that records each."""

from bisect import bisect_left
from typing import Any

from django.db.models import F
from django.utils import timezone

from monitor.ingest.models import Frame
from monitor.ingest.queue import LEASE
from monitor.operations.models import LatencyBucket

STAGES = ("waiting", "analysis", "total")
ENDLESS_MS = 2**62
LIMITS_MS = (25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000, 120_000, 600_000, ENDLESS_MS)


def count_frame(frame: Frame, **_: Any) -> None:
    upload, now = frame.upload, timezone.now()
    if frame.clip_s is not None or not upload.leased_until:
        return
    claimed_at = upload.leased_until - LEASE  # renewals change the row, and not the worker's copy of it
    spans = claimed_at - upload.received_at, now - claimed_at, now - upload.received_at
    for stage, span in zip(STAGES, spans, strict=True):
        seconds = max(span.total_seconds(), 0)  # two machines' clocks may differ
        key = {"stage": stage, "is_bulk": upload.is_bulk, "limit_ms": LIMITS_MS[bisect_left(LIMITS_MS, seconds * 1000)]}
        # The event log's lock is held, so no other worker can create it in between.
        if not LatencyBucket.objects.filter(**key).update(count=F("count") + 1, sum_s=F("sum_s") + seconds):
            LatencyBucket.objects.create(**key, count=1, sum_s=seconds)


def cumulative(stage: str, is_bulk: bool) -> tuple[list[tuple[str, int]], float]:
    """As Prometheus has it: how many took up to each limit in seconds, and the time of them all."""
    rows = list(LatencyBucket.objects.filter(stage=stage, is_bulk=is_bulk))
    names = ["+Inf" if limit == ENDLESS_MS else str(limit / 1000) for limit in LIMITS_MS]
    counts = [sum(row.count for row in rows if row.limit_ms <= limit) for limit in LIMITS_MS]
    return list(zip(names, counts, strict=True)), sum(row.sum_s for row in rows)
