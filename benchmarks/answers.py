"""How soon a real server answers each address, for `benchmarks.scale`. New routes are found without being listed."""

import logging
import re
import statistics
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLPattern, URLResolver, get_resolver
from django.utils import timezone

from monitor.accounts.models import User
from monitor.history.models import Survey, Tally
from monitor.incidents.models import Incident
from monitor.lab.models import Dataset
from tests.site import Site

ROUNDS, TARGET_MS = 40, 150
PATIENCE_MS = 5000  # spent on one address, after which it is left out of further rounds
NO_PAGE = re.compile(r"logout|autocomplete|jsi18n|openapi\.json")


@dataclass
class Timing:
    path: str
    queries: int
    first_ms: float = 0
    wall_ms: list[float] = field(default_factory=list)
    cpu_ms: float = 0

    @property
    def p95_ms(self) -> float:
        return sorted(self.wall_ms)[-(len(self.wall_ms) // 20) - 1]

    def __str__(self) -> str:
        figures = statistics.median(self.wall_ms), self.p95_ms, self.cpu_ms / len(self.wall_ms), self.first_ms
        columns = "".join(f"{each:8.0f}" for each in (*figures, self.queries, len(self.wall_ms)))
        return f"{columns}  {'SLOW ' * (self.p95_ms >= TARGET_MS)}{self.path[:70]}"


def signed_in() -> Client:
    client = Client(headers={"Host": "localhost"}, raise_request_exception=False)
    client.force_login(User.objects.get(username="chief"))
    return client


def table(site: Site, client: Client, only: str) -> str:
    """Addresses take turns, so that a busy moment or a cache falls on all alike."""
    logging.disable(logging.WARNING)
    site.http.cookies.set("sessionid", client.cookies["sessionid"].value)
    web, timings, untimed = site.child("web"), [], []

    def ask(path: str) -> tuple[int, float, float]:
        cpu_s, began = sum(web.cpu_times()[:2]), time.perf_counter()
        status = site.http.get(path).status_code
        return status, 1000 * (time.perf_counter() - began), 1000 * (sum(web.cpu_times()[:2]) - cpu_s)

    for path in (path for path in _paths() if only in path):
        status, first_ms, _ = (404, 0, 0) if "<" in path else ask(path)
        if status == 200:
            with CaptureQueriesContext(connection) as queries:
                client.get(path)
            timings.append(Timing(path, len(queries), first_ms))
        elif status != 405:
            untimed.append(path if status == 404 else f"{path} ({status})")
    for _ in range(ROUNDS):
        for timing in (each for each in timings if sum(each.wall_ms) < PATIENCE_MS):
            status, wall_ms, cpu_ms = ask(timing.path)
            assert status == 200, timing.path
            timing.wall_ms.append(wall_ms)
            timing.cpu_ms += cpu_ms

    heading = "".join(f"{each:>8}" for each in ("median", "p95", "CPU", "first", "queries", "times"))
    rows = map(str, sorted(timings, key=lambda each: -each.p95_ms))
    return "\n".join([f"{heading}  ms; CPU is the server's mean", *rows, f"Not timed: {' '.join(untimed)}"])


def _paths() -> Iterator[str]:
    """Each route with its costliest subject, and the filters that the pages offer."""
    incident = Incident.objects.filter(realm="current").latest("sighting_count")
    longest, swept = Tally.objects.latest("frames").pk, Tally.objects.latest("thermal").pk
    dataset, _ = Dataset.objects.get_or_create(name="From verdicts", modality="rgb")
    Survey.objects.all().delete()  # so that the first answers include merging
    ids: dict[str, Any] = {"incident_id": incident.id, "frame_id": incident.frame_id}
    ids["upload_id"] = incident.frame.upload_id
    months = urlencode([("edge", (timezone.now() + timedelta(days=31 * month)).isoformat()) for month in range(-12, 1)])
    filters = ("limit=25", "q=tractor", "q=drone+3", "q=nowhere", "verdict=false_alarm", "offset=9900")
    queries = {
        "/api/v1/incidents": ["", *filters],
        "/api/v1/incidents/export": ["format=csv", "format=geojson"],
        "/api/v1/incidents/<incident_id>/export": ["format=cap"],
        "/api/v1/flights": ["limit=25", "limit=25&offset=900", "limit=25&sender=drone:2"],
        "/api/v1/flights/<flight_id>/mop-up/export": ["format=gpx"],
        "/api/v1/frames/<frame_id>/picture": ["", "thumbnail=true"],
        "/api/v1/figures": [months],
    }
    for route in dict.fromkeys(_routes(get_resolver().url_patterns, "/")):
        path = route.replace("/lab/datasets/<pk>", f"/lab/datasets/{dataset.id}")
        for name, value in (ids | {"flight_id": swept if "mop-up" in route else longest}).items():
            path = path.replace(f"<{name}>", str(value))
        yield from (f"{path}?{query}".rstrip("?") for query in queries.get(route, [""]))


def _routes(patterns: Iterable[URLPattern | URLResolver], prefix: str) -> Iterator[str]:
    for each in patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(each.pattern))
        if isinstance(each, URLResolver):
            yield from _routes(each.url_patterns, route)
        elif not NO_PAGE.search(route) and not (
            route.startswith("/admin/") and re.search("<|add/|done/|login/", route)
        ):
            yield route
