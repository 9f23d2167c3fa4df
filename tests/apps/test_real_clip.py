"""A real clip, through the real models. The camera tilts up to a wide fire, plainly smoking at 8.5 s."""

from functools import cache

import pytest

from inference.jobs import Sampled
from inference.media.video.clip import Clip
from inference.pipeline import Pipeline
from monitor.incidents.models import Incident, Sighting
from monitor.ingest import queue, videos
from monitor.ingest.recording import record_sample
from tests.apps.scenes import MP4_HEAD, queued
from tests.clips import write_srt
from tests.shared import sample

pipeline = cache(Pipeline)
ANGLES = {
    "no angles": lambda _: {},
    "steady": lambda _: {"yaw": 20, "pitch": -45},
    "shallow": lambda _: {"yaw": 20, "pitch": -30},
}


@pytest.mark.parametrize("camera", ANGLES)
def test_smoke_coming_into_view_is_one_incident_within_two_seconds(drone, tmp_path, camera):
    subtitles = write_srt(
        tmp_path / "a.srt", 19, lambda at_s: {"lat": 40 + at_s * 4e-5, "lon": -8, **ANGLES[camera](at_s)}
    )
    queued(drone, MP4_HEAD)
    with Clip(sample("field/aerial-smoke.mp4"), subtitles) as clip:
        videos.split(queue.claim(), clip.survey())
        part = queue.claim()
        for each in clip.samples():
            record_sample(part, Sampled(pipeline().analyse(each.frame), each.at_s, each.resume_s, None))

    filed = Sighting.objects.order_by("id").values_list("frame__clip_s", "incident", "labels", "error_m")
    assert Incident.objects.count() == 1, list(filed)
    assert 7 < min(at_s for at_s, incident, *_ in filed if incident and at_s > 2) < 10.5
