from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from inference.serving.package import installed_packages
from monitor.accounts.models import User
from monitor.ingest import failures, health, queue
from monitor.ingest.models import WorkerReport
from monitor.ingest.recording import record
from tests.apps.scenes import analysis_of, queued
from tests.operations.scraping import samples

pytestmark = pytest.mark.django_db


@pytest.fixture
def scrape(client_of):
    client = client_of(User.objects.create(username="prometheus", role="viewer"))
    return lambda: samples(client.get("/metrics").text)


@pytest.fixture
def wait(monkeypatch):
    """Stops the clock, and moves it on by hand."""
    now = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: now[0])
    return lambda seconds: now.insert(0, now[0] + timedelta(seconds=seconds))


def arrive(drone, **fields):
    upload = queued(drone, **fields)
    upload.received_at = timezone.now()
    upload.save()


def test_only_a_user_may_scrape(client, client_of, drone):
    assert (client.get("/metrics").status_code, client_of(drone).get("/metrics").status_code) == (401, 403)


def test_the_queue_and_its_failures_are_counted(scrape, drone, wait):
    arrive(drone)
    failures.fail(queue.claim(), "Unreadable.")
    arrive(drone, priority="bulk")
    wait(100)
    arrive(drone)
    wait(40)
    expected = {"queue_age_seconds": 40, "queue_depth live": 1, "queue_depth bulk": 1, "uploads failed": 1}
    assert scrape().items() >= (expected | {"failures": 1, "uploads done": 0, "workers": 0, "scheduler_up": 0}).items()


def test_each_stage_is_timed_also_when_the_lease_is_renewed(scrape, drone, wait):
    for waiting_s in (3, 4, 1000):
        arrive(drone)
        wait(waiting_s)
        upload = queue.claim()
        wait(2)
        queue.renew(upload)
        record(upload, analysis_of(upload))
    found = scrape()
    assert [found[f"stage_seconds_sum live {stage}"] for stage in ("waiting", "analysis", "total")] == [1007, 6, 1013]
    assert [found[f"stage_seconds_bucket {limit} live waiting"] for limit in ("2.5", "5.0", "600.0", "+Inf")] == [
        0,
        2,
        2,
        3,
    ]
    assert found["stage_seconds_count bulk total"] == 0


def test_the_served_models_are_named(scrape):
    named = {name.split()[-1] for name in scrape() if name.startswith("model_info")}
    assert named == {package.card.version for package in installed_packages(None).values()}


@pytest.mark.parametrize(
    ("alive", "status"), [(["a worker", health.SCHEDULER], 200), (["a worker"], 503), ([health.SCHEDULER], 503)]
)
def test_health_needs_a_worker_and_the_scheduler(client, wait, alive, status):
    for name in alive:
        health.beat(name)
    assert client.get("/healthz").status_code == status


def test_health_fails_once_no_live_worker_can_use_the_storage(client):
    for name in ("first", "second", health.SCHEDULER):
        health.beat(name)
    WorkerReport("dead", storage_error="").save()
    WorkerReport("first", storage_error="S3 cannot be used").save()
    assert client.get("/healthz").status_code == 200
    WorkerReport("second", storage_error="S3 cannot be used").save()
    assert ((answer := client.get("/healthz")).status_code, "storage" in answer.text) == (503, True)


@pytest.mark.parametrize("process", ["worker", "scheduler", "trainer"])
def test_a_worker_on_another_host_makes_no_container_healthy(process):
    health.beat("another-host:1")
    with pytest.raises(CommandError, match=f"No {process}"):
        call_command("alive", process)
