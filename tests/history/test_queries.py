"""No page or list makes more queries because there is more to show."""

from datetime import timedelta

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from monitor.accounts.models import User
from monitor.fleet.models import Drone
from monitor.history import coverage
from monitor.history.models import Hotspot
from monitor.incidents import actions
from monitor.incidents.models import Incident
from monitor.ingest import failures, queue
from tests.apps.scenes import queued
from tests.history.flying import heat, sweep

PAGES = ("", "wall/", "flights/", "flights/{flight}/", "flights/{flight}/mop-up/", "history/", "charts/")
LISTS = (
    *("snapshot", "status", "coverage", "wall", "maps", "zones", "review", "incidents", "incidents?q=crew"),
    *("incidents/{incident}/sightings", "incidents/{incident}/record", "incidents/export?format=geojson"),
    *("flights", "flights/{flight}/frames", "flights/{flight}/mop-up", "flights/{flight}/mop-up/export?format=gpx"),
    "figures?edge=2020-01-01T00:00Z&edge=2900-01-01T00:00Z",
)


def add_one_of_everything(number, drone, client):
    crew = User.objects.create(username=f"crew {number}", role="operator")
    other, now = Drone.objects.create(name=f"Drone {number}"), timezone.now() - timedelta(seconds=30)
    flight_id = sweep(drone, heat(), heat(30 * number), at=now).upload.flight_id
    sweep(other, heat(2000 * number), heat(0, 2000 * number, weak=True, box=(800, 600, 810, 610)), at=now)
    actions.claim(Incident.objects.latest("id"), crew)
    actions.note(Incident.objects.earliest("id"), crew, "A crew is on its way")
    queued(other)
    failures.fail(queue.claim(), "Cut short.")
    client.get(f"/api/v1/flights/{flight_id}/mop-up")
    Hotspot.objects.filter(done_by=None).update(done_by=crew, done_at=timezone.now())
    return {"flight": flight_id, "incident": Incident.objects.earliest("id").id}


def queries(client, ids):
    counts = {}
    coverage.recent.forget()
    for path in (*PAGES, *(f"api/v1/{each}" for each in LISTS)):
        with CaptureQueriesContext(connection) as captured:
            assert client.get(f"/{path.format(**ids)}").status_code == 200, path
        counts[path] = len(captured)
    return counts


def test_the_number_of_queries_is_fixed(duty, drone):
    with_one = queries(duty, ids := add_one_of_everything(1, drone, duty))
    for number in range(2, 6):
        add_one_of_everything(number, drone, duty)
    assert queries(duty, ids) == with_one
    assert max(with_one.values()) <= 20
