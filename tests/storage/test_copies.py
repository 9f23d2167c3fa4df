import errno
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile

from monitor.ingest import queue
from monitor.ingest.models import Upload
from monitor.ingest.worker import Worker
from monitor.system.bucket import copies
from monitor.system.storage import StorageUnavailableError
from tests.apps.scenes import queued
from tests.clips import write_clip


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    """From a source whose files are all of 100 bytes, into room for three."""
    monkeypatch.setattr(copies, "SWEEP_AFTER_BYTES", 0)
    monkeypatch.setattr(copies, "SPARE_BYTES", 0)
    cache = copies.Copies(tmp_path, 300)

    def opened(name):
        fetch.asked.append(name)
        return ContentFile(bytes(100))

    def fetch(name, hours=0, source=opened):
        return cache.fetch(name, source, timedelta(hours=hours))

    fetch.asked = []
    return fetch


def an_hour_passes(*paths):
    for path in paths:
        os.utime(path, (earlier := path.stat().st_mtime - 3600, earlier))


def test_the_copy_that_was_needed_longest_ago_makes_way_but_none_that_is_in_use(fetch):
    for_a_job, again, old = paths = [fetch("job", hours=5), fetch("again"), fetch("old")]
    an_hour_passes(*paths)
    fetch("again")
    an_hour_passes(*paths)
    newer = [fetch("fourth")]
    assert (for_a_job.exists(), again.exists(), old.exists()) == (True, True, False)
    newer += [fetch("fifth"), fetch("sixth")]
    assert [path.exists() for path in (for_a_job, again, *newer)] == [True, False, True, True, True]


def test_many_readers_cause_one_download(fetch):
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: fetch("a/b").stat().st_size, range(8))) == {100}
    assert fetch.asked == ["a/b"]


def test_a_download_that_finds_the_disk_full_is_an_outage_and_leaves_nothing(fetch, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StorageUnavailableError, match="No space"):
        fetch("a")
    assert sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file()) == 0


def test_a_live_frame_does_not_wait_for_a_video_to_be_fetched(db, folder, drone, settings, tmp_path, monkeypatch):
    settings.ANALYSERS, fetched, local_path = 1, threading.Event(), folder.local_path
    monkeypatch.setattr(folder, "local_path", lambda *arguments: fetched.wait(60) and local_path(*arguments))
    write_clip(clip := tmp_path / "clip.mp4", seconds=1)
    video, order, renew = queued(drone, clip.read_bytes()), [], queue.renew

    def renewing(work, **changes):
        """The worker's own thread is the only one that sees this test's rows."""
        if not order:
            order.append(queued(drone))
        elif order[0].frames.exists():
            fetched.set()
        return renew(work, **changes)

    monkeypatch.setattr(queue, "renew", renewing)
    worker = Worker()
    try:
        worker.drain()
    finally:
        worker.stop_analysers()
    assert Upload.objects.get(id=video.id).status == "done"
    assert order[0].frames.get().id < video.frames.earliest("id").id
