"""What the trainer shares with other machines."""

import threading
import uuid

import pytest
from django.utils import timezone

from monitor.accounts.gate import _file_limit
from monitor.lab import presence
from monitor.lab.models import Job, Presence
from monitor.lab.trainer import running
from monitor.lab.trainer.loop import Trainer
from monitor.system.storage import StorageUnavailableError, storage
from tests.lab.conftest import admin, send, work, work_here  # noqa: F401
from tests.lab.files import toy_dataset

pytestmark = pytest.mark.usefixtures("admin")


def test_a_second_trainer_waits_and_the_first_stops_if_it_is_replaced(monkeypatch):
    monkeypatch.setattr("monitor.lab.trainer.loop.RENEW_EVERY_S", 0)
    first, other = Trainer(), uuid.uuid4()
    first._step()
    assert (presence.trainer_is_running(), presence.hold(other)) == (True, False)
    Presence.objects.update(until=timezone.now())
    assert (presence.trainer_is_running(), presence.hold(other)) == (False, True)
    first.work()
    assert Presence.objects.get().trainer == other


def test_a_job_waits_out_an_outage_and_leaves_no_upload_behind(send, work_here, monkeypatch):  # noqa: F811
    def away(*arguments):
        raise StorageUnavailableError

    send("datasets/import", "toy.zip", toy_dataset(2))
    with monkeypatch.context() as outage:
        outage.setattr(storage, "take_in", away)
        with pytest.raises(StorageUnavailableError):
            running.run(Job.objects.get(), threading.Event())
    folder = work_here().datasets.get().stored_as
    assert [name.rpartition("/")[0] for name in storage.names_in("")] == [folder] * 4


def test_the_trainer_removes_the_folder_of_a_job_that_was_discarded_elsewhere(admin, client):  # noqa: F811
    kept, discarded = (Job.objects.create(kind="fine-tune", status="cancelled", created_by=admin) for _ in range(2))
    for job in (kept, discarded):
        job.folder.mkdir(parents=True)
    client.post(f"/lab/jobs/{discarded.id}/discard")
    Trainer()._step()
    assert (kept.folder.exists(), discarded.folder.exists()) == (True, False)


def test_the_lab_has_a_limit_of_its_own(admin, settings):  # noqa: F811
    settings.MAX_LAB_UPLOAD_BYTES, settings.MAX_TERRAIN_BYTES = 2, 1
    assert [_file_limit(path, admin) for path in ("/lab/datasets/import", "/admin/maps/offlinemap/add/")] == [2, 1]
