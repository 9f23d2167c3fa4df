"""How long stills wait and take, counted in the transaction that records each."""

from bisect import bisect_left
from typing import Any

from django.db import connection
from django.utils import timezone

from monitor.ingest.models import Frame
from monitor.ingest.queue import LEASE
from monitor.operations.models import LatencyBucket

STAGES = ("waiting", "analysis", "total")
ENDLESS_MS = 2**62
LIMITS_MS = (25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000, 120_000, 600_000, ENDLESS_MS)
# One statement, and not the ORM's three, because every alert waits for it. Both databases take it.
COUNT = f"""
    INSERT INTO {LatencyBucket._meta.db_table} AS bucket (stage, is_bulk, limit_ms, count, sum_s)
    VALUES {", ".join(["(%s, %s, %s, 1, %s)"] * len(STAGES))}
    ON CONFLICT (stage, is_bulk, limit_ms) DO UPDATE SET count = bucket.count + 1, sum_s = bucket.sum_s + excluded.sum_s
"""


def count_frame(frame: Frame, **_: Any) -> None:
    upload, now = frame.upload, timezone.now()
    if frame.clip_s is not None or not upload.leased_until:
        return
    claimed_at = upload.leased_until - LEASE  # renewals change the row, and not the worker's copy of it
    spans = claimed_at - upload.received_at, now - claimed_at, now - upload.received_at
    values: list[str | float] = []
    for stage, span in zip(STAGES, spans, strict=True):
        seconds = max(span.total_seconds(), 0)  # two machines' clocks may differ
        values += [stage, upload.is_bulk, LIMITS_MS[bisect_left(LIMITS_MS, seconds * 1000)], seconds]
    with connection.cursor() as cursor:
        cursor.execute(COUNT, values)


def cumulative(stage: str, is_bulk: bool) -> tuple[list[tuple[str, int]], float]:
    """As Prometheus has it: how many took up to each limit in seconds, and the time of them all."""
    rows = list(LatencyBucket.objects.filter(stage=stage, is_bulk=is_bulk))
    names = ["+Inf" if limit == ENDLESS_MS else str(limit / 1000) for limit in LIMITS_MS]
    counts = [sum(row.count for row in rows if row.limit_ms <= limit) for limit in LIMITS_MS]
    return list(zip(names, counts, strict=True)), sum(row.sum_s for row in rows)
