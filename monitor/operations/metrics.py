"""`/metrics`. All is read from the database and the data folder, so any web process answers for the whole site."""

from collections.abc import Iterator, Mapping

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from monitor.accounts.auth import principal_of, why_unauthenticated
from monitor.accounts.models import User
from monitor.dispatch.duties import undelivered
from monitor.ingest import failures, health, promoted
from monitor.ingest.models import Status, Upload
from monitor.lab import serving
from monitor.operations import latency
from monitor.system.disk import free_bytes


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not (principal := principal_of(request)):
        why = why_unauthenticated(request.headers.get("Authorization", ""))
        return HttpResponse(why, "text/plain", status=401, headers={"WWW-Authenticate": "Bearer"})
    if not isinstance(principal, User):
        return HttpResponse("This needs a user's token. A viewer's will do.", "text/plain", status=403)
    return HttpResponse(generate_latest(SiteCollector()), CONTENT_TYPE_PLAIN_0_0_4)


class SiteCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        queue = health.queue_state()
        age_s = (timezone.now() - queue.oldest_at).total_seconds() if queue.oldest_at else 0
        yield _gauge("workers", "Workers that are analysing frames", queue.workers)
        yield _gauge("scheduler_up", "1 while the scheduler runs", health.scheduler_is_alive())
        yield _gauge("queue_age_seconds", "Of the oldest live file that is not yet analysed", age_s)
        yield _by("priority", "queue_depth", "Files not yet analysed", {"live": queue.depth, "bulk": queue.importing})
        yield _latency()

        statuses = dict(Upload.objects.values_list("status").annotate(Count("status")))
        yield _by("status", "uploads", "Files that were accepted", dict.fromkeys(Status.values, 0) | statuses)
        yield _gauge("failures", "Failed files that nobody has retried or dismissed", failures.listed().count())
        yield _gauge("notifications_overdue", "Messages that should have been delivered by now", undelivered())
        yield _gauge("disk_free_bytes", "On the data folder's disk", free_bytes())

        models = GaugeMetricFamily("emberwatch_model_info", "What workers are to serve", labels=["role", "version"])
        for role, served in serving.served().items():
            models.add_metric([str(role), served.card.version], 1)
        yield models
        behind = sum(not report.is_served for report in promoted.reports())
        yield _gauge("workers_on_other_models", "Workers that have not yet loaded those", behind)


def _latency() -> Metric:
    meaning = "For each still: from arrival to a worker taking it, from then to its verdict, and both together"
    family = HistogramMetricFamily("emberwatch_stage_seconds", meaning, labels=["stage", "priority"])
    for stage in latency.STAGES:
        for priority in ("live", "bulk"):
            family.add_metric([stage, priority], *latency.cumulative(stage, is_bulk=priority == "bulk"))
    return family


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"emberwatch_{name}", meaning, value)


def _by(label: str, name: str, meaning: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"emberwatch_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
