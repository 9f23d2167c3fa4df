"""Real imagery, in the order that it was flown, through the real models."""

from datetime import timedelta
from functools import cache

import pytest

from inference.jobs import Sampled
from inference.media.still import open_still
from inference.media.video.clip import Clip
from inference.pipeline import Pipeline
from monitor.incidents.models import Incident, Sighting
from monitor.ingest import queue, videos
from monitor.ingest.recording import record, record_sample
from tests.apps.scenes import MP4_HEAD, NOON, ORIGIN, queued
from tests.clips import write_srt
from tests.shared import sample

pipeline = cache(Pipeline)
ANGLES = {
    "no angles": lambda _: {},
    "steady": lambda _: {"yaw": 20, "pitch": -45},
    "shallow": lambda _: {"yaw": 20, "pitch": -30},
    "tilting up": lambda at_s: {"yaw": 20, "pitch": max(-55, min(-80 + 4.5 * at_s, -15))},
}


@pytest.mark.parametrize("camera", ANGLES)
def test_smoke_coming_into_view_is_one_incident_within_two_seconds(drone, tmp_path, camera):
    """The camera tilts up to a wide fire, plainly smoking at 8.5 s."""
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


def fly(drone, pictures):
    """North at 10 m/s, a picture every 2 s. Gives the number of incidents after each."""
    for index, path in enumerate(sorted(pictures)):
        (lat, lon), at = ORIGIN.at(0, 20 * index), NOON + timedelta(seconds=2 * index)
        queued(drone, lat=lat, lon=lon, height_m=100, yaw=0, pitch=-40, hfov=70, captured_at=at)
        upload = queue.claim()
        record(upload, pipeline().analyse(open_still(path, upload.fields.overrides)))
        yield Incident.objects.count()


def test_a_hillside_burn_alarms_within_three_frames(drone):
    *_, incidents = fly(drone, sample("field/fire").glob("drone-smoke_00[123].jpg"))
    assert incidents == 1


@pytest.mark.heavy
def test_the_same_hillside_with_no_fire_alarms_at_most_once(drone):
    counts = list(fly(drone, sample("field/no_fire").glob("drone-clear_*.jpg")))
    assert len(counts) == 135
    assert counts[-1] <= 1
