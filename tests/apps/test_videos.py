"""The queue's side of video. Real clips go through it in tests/system/."""

from datetime import timedelta

import pytest
from django.utils import timezone

from inference.jobs import Sampled
from inference.media.video.container import Survey
from monitor.incidents.models import Incident
from monitor.ingest import failures, queue, videos
from monitor.ingest.models import Frame, Part
from monitor.ingest.recording import record_sample
from monitor.ingest.schemas import UploadOut
from tests.apps.scenes import MP4_HEAD, analysis_of, jpeg, queued, seen


def surveyed(sender, duration_s, warning=""):
    upload = queued(sender, MP4_HEAD)
    videos.split(queue.claim(), Survey(duration_s, warning))
    return upload


def look(part, at_s, *detections):
    return record_sample(
        part, Sampled(analysis_of(part.upload, *detections), at_s, at_s + 1, jpeg() if detections else None)
    )


def status(upload):
    upload.refresh_from_db()
    return UploadOut.of(upload)


def test_a_video_is_shared_out_and_is_not_called_clear_until_every_part_is(drone, client_of, operator):
    upload = surveyed(drone, 45, "It is cut off.")
    parts = list(iter(queue.claim, None))
    assert [(part.resume_s, part.end_s) for part in parts] == [(0, 20), (20, 40), (40, None)]

    clear = look(parts[0], 0)
    look(parts[1], 31, seen())
    for part in parts:
        assert status(upload).alert is None
        videos.end_part(part)

    assert (status(upload).alert, status(upload).warning) == (True, "It is cut off.")
    client = client_of(operator)
    frame = client.get(f"/api/v1/frames/{status(upload).frame_id}").json()
    assert frame["original_url"].endswith("#t=31.00")
    assert client.get(frame["picture_url"]).status_code == 200
    assert client.get(f"/api/v1/frames/{clear.id}/picture").status_code == 404
    assert Incident.objects.get().first_seen_at == upload.received_at - timedelta(seconds=14)


def test_a_part_goes_on_from_its_last_frame_and_a_stalled_worker_adds_none(drone):
    surveyed(drone, 10)
    look(stalled := queue.claim(), 0)
    Part.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
    queue.requeue_abandoned()

    assert queue.claim().resume_s == 1
    assert look(stalled, 1, seen()) is None
    assert Frame.objects.count() == 1


def test_a_failed_part_fails_the_video_and_a_retry_does_only_that_part(drone):
    upload = surveyed(drone, 40)
    good, bad = iter(queue.claim, None)
    look(good, 0)
    videos.end_part(bad, "It crashed.")
    videos.end_part(good)
    assert (status(upload).alert, upload.error) == (None, "From 0:20 it was not all analysed. It crashed.")

    failures.retry(upload)
    videos.split(queue.claim(), Survey(40, ""))
    (again,) = iter(queue.claim, None)
    videos.end_part(again)
    assert (again, status(upload).status) == (bad, "done")


def test_a_video_that_was_mostly_too_dark_says_so(drone):
    upload, part = surveyed(drone, 3), queue.claim()
    for at_s, unseen in enumerate([None, "too dark", "too dark"]):
        record_sample(part, Sampled(analysis_of(upload, unseen=unseen), at_s, at_s + 1, None))
    videos.end_part(part)
    assert status(upload).warning == "Could not see in 2 of 3 frames."


def test_a_video_with_no_pictures_is_not_an_all_clear(drone):
    upload = surveyed(drone, 0)
    videos.end_part(queue.claim())
    assert status(upload).status == "failed"


def test_a_long_video_starves_neither_live_frames_nor_anothers_import(drone, other_drone):
    surveyed(drone, 600)
    for _ in range(10):
        queue.claim()
    imported, live = queued(other_drone, priority="bulk"), queued(drone)

    first, *following = (queue.claim() for _ in range(3))
    assert (first, imported in following) == (live, True)


@pytest.mark.parametrize(
    ("asked", "status", "told"),
    [
        ("bytes=4-7", 206, "bytes 4-7/24"),
        ("bytes=20-", 206, "bytes 20-23/24"),
        ("bytes=24-", 416, "bytes */24"),
        ("x", 200, None),
    ],
)
def test_a_player_may_ask_for_a_range(drone, operator, client_of, asked, status, told):
    response = client_of(operator).get(f"/api/v1/uploads/{queued(drone, MP4_HEAD).id}/file", headers={"Range": asked})
    assert (response.status_code, response.get("Content-Range")) == (status, told)
