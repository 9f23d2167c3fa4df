from datetime import timedelta

import psutil
import pytest
from django.utils import timezone

from inference import child
from inference.child import Analyser, ChildCrashedError, ChildUnavailableError
from inference.jobs import StillJob
from inference.options import PipelineOptions
from monitor.ingest import failures, queue
from monitor.ingest.models import Frame, Upload
from monitor.ingest.recording import record
from tests.apps.scenes import analysis_of, jpeg, queued
from tests.site import PATIENCE_S


def let_leases_run_out():
    Upload.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
    queue.requeue_abandoned()


def test_a_drone_with_a_backlog_does_not_starve_another(drone, other_drone):
    backlog = [queued(drone) for _ in range(5)]
    assert queue.claim() == backlog[0]
    newcomers = [queued(other_drone) for _ in range(2)]

    assert list(iter(queue.claim, None)) == [backlog[1], newcomers[0], backlog[2], newcomers[1], *backlog[3:]]


def test_no_task_is_sent_for_a_file_that_joins_a_backlog(drone, other_drone, django_capture_on_commit_callbacks):
    def tasks_for(sender):
        with django_capture_on_commit_callbacks() as callbacks:
            queued(sender)
        return callbacks.count(queue.wake_a_worker)

    assert [tasks_for(drone) for _ in range(queue.BACKLOG + 2)] == [1] * queue.BACKLOG + [0, 0]
    assert tasks_for(other_drone) == 1


def test_a_worker_that_outlived_its_lease_cannot_record_a_second_result(drone):
    queued(drone)
    stalled = queue.claim()
    queue.requeue_abandoned()
    assert queue.claim() is None

    let_leases_run_out()
    fresh = queue.claim()
    assert record(stalled, analysis_of(stalled)) is None
    assert record(fresh, analysis_of(fresh)) == Frame.objects.get()


def test_restarts_never_count_against_a_file_but_its_own_crashes_do(drone):
    upload = queued(drone)
    for _ in range(2 * failures.MOST_CRASHES):
        assert queue.claim()
        let_leases_run_out()
    while not (error := failures.count_crash(claimed := queue.claim(), "crashed the analyser")):
        pass
    failures.fail(claimed, error)

    upload.refresh_from_db()
    assert (upload.status, upload.error) == ("failed", "Analysing this file crashed the analyser, 3 times.")
    assert failures.retry(upload)
    assert queue.claim().crashes == 0


def test_a_file_that_hung_is_not_tried_again_before_those_that_it_held_up(drone):
    hung, *held_up = (queued(drone) for _ in range(4))
    failures.count_crash(queue.claim(), "took over 20 s")

    assert list(iter(queue.claim, None)) == [*held_up, hung]


def test_a_child_that_hangs_or_dies_is_replaced(monkeypatch):
    monkeypatch.setattr(child, "PULSE_S", 0.1)
    analyser = Analyser(PipelineOptions(), deadline_s=0.3)
    try:
        analyser.start()
        psutil.Process(analyser.process.pid).suspend()
        with pytest.raises(ChildCrashedError, match=r"took over 0\.3 s"):
            analyser.analyse(StillJob(jpeg()))

        analyser._deadline_s = PATIENCE_S
        analyser.start()
        assert analyser.analyse(StillJob(jpeg())).size_wh == (64, 48)
        psutil.Process(analyser.process.pid).suspend()
        with pytest.raises(ChildCrashedError, match="crashed"):
            analyser.analyse(StillJob(jpeg()), pulse=analyser.process.kill)
    finally:
        analyser.stop()


def test_a_child_without_models_says_why_and_blames_no_file(tmp_path):
    with pytest.raises(ChildUnavailableError, match="holds no model packages"):
        Analyser(PipelineOptions(models_dir=tmp_path), deadline_s=3).start()
