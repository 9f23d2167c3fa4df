"""Whether frames are being analysed. A green status over a dead worker is how a fire gets missed."""

from datetime import datetime, timedelta

from django.db import DatabaseError
from django.db.models import Count, Min, Q, QuerySet
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from ninja import Field, Schema

from monitor.ingest.models import Heartbeat, Status, Upload, WorkerReport

SILENCE = timedelta(seconds=8)
FAILURES_IN_A_ROW = 3
SCHEDULER = "scheduler"  # its heartbeat is kept among the workers'


class QueueState(Schema):
    workers: int
    depth: int = Field(description="Live files that are not yet analysed")
    oldest_at: datetime | None
    importing: int = Field(description="Bulk files that are not yet analysed")
    failing: bool = Field(description="Each of the last few live files failed")


class Fault(Schema):
    """Something that makes an empty list of incidents mean less than it seems to."""

    key: str = Field(description="The same for as long as it lasts")
    text: str
    notifies: bool = Field(default=False, description="It is also reported outside the console")
    drone_id: int | None = None


def beat(worker: str) -> None:
    now = timezone.now()
    if not Heartbeat.objects.filter(worker=worker).update(at=now):
        Heartbeat.objects.filter(at__lt=now - SILENCE).delete()
        Heartbeat.objects.create(worker=worker, at=now)


def forget(worker: str) -> None:
    Heartbeat.objects.filter(worker=worker).delete()


def live_workers() -> int:
    return worker_heartbeats().count()


def scheduler_is_alive() -> bool:
    return heartbeats().filter(worker=SCHEDULER).exists()


def heartbeats() -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(at__gte=timezone.now() - SILENCE)


def worker_heartbeats() -> QuerySet[Heartbeat]:
    return heartbeats().exclude(worker=SCHEDULER)


def queue_state() -> QueueState:
    unfinished = Upload.objects.filter(status__in=[Status.QUEUED, Status.ANALYSING])
    finished = Upload.objects.exclude(status__in=[Status.QUEUED, Status.ANALYSING]).order_by("-received_at")
    live = Q(is_bulk=False)
    latest: list[tuple[str, int | None]] = list(
        finished.filter(live).values_list("status", "dismissed_by")[:FAILURES_IN_A_ROW]
    )
    failing = latest == [(Status.FAILED, None)] * FAILURES_IN_A_ROW
    backlog = unfinished.aggregate(
        depth=Count("id", filter=live), oldest_at=Min("received_at", filter=live), importing=Count("id", filter=~live)
    )
    return QueueState(workers=live_workers(), failing=failing, **backlog)


def livez(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"status": "ok"})


def healthz(request: HttpRequest) -> JsonResponse:
    try:
        problem = _problem()
    except DatabaseError:
        problem = "The database cannot be reached."
    return JsonResponse({"status": "failing", "detail": problem}, status=503) if problem else livez(request)


def _problem() -> str | None:
    if not live_workers():
        return "No worker is analysing frames."
    cut_off = WorkerReport.objects.exclude(storage_error="").values("worker")
    if not worker_heartbeats().exclude(worker__in=cut_off).exists():
        return "No worker can use the storage."
    return None if scheduler_is_alive() else "The scheduler is not running, so nobody outside is being notified."
