import math
import pickle
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from inference.media.metadata import Overrides
from inference.media.telemetry import open_telemetry
from inference.media.telemetry.alignment import aligned
from inference.media.telemetry.between import pose_between
from inference.media.video.clip import Clip
from tests.clips import START, ffmpeg, northward, write_clip, write_srt
from tests.shared import sample

SECONDS = 8
LISBON = ZoneInfo("Europe/Lisbon")
TAKE_OFF = datetime(2025, 8, 1, 13, 0, tzinfo=UTC)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """Its samples are 1.067 s apart, and so fall between the fixes."""
    return write_clip(tmp_path_factory.mktemp("clip") / "a.mp4", SECONDS, gop=16)


@pytest.fixture
def srt(tmp_path):
    return lambda flight=northward, **options: write_srt(tmp_path / "a.srt", SECONDS, flight, **options)


def read(video, sidecar=None, **options):
    """The warning, and the metadata by the time of each sample."""
    with Clip(video, sidecar, **options) as clip:
        warning = pickle.loads(pickle.dumps(clip.survey())).warning
        return warning, {each.at_s: each.frame.metadata for each in clip.samples()}


def write_log(path, seconds, *recordings):
    rows = ["time(millisecond),datetime(utc),latitude,longitude,height_above_takeoff(meters),isVideo"]
    for second in range(seconds + 1):
        recording = any(start <= second <= stop for start, stop in recordings)
        clock = TAKE_OFF + timedelta(seconds=second)
        rows.append(f"{second * 1000},{clock:%Y-%m-%d %H:%M:%S},{40 + second * 1e-4:.6f},-8.0,100,{int(recording)}")
    path.write_text("\n".join(rows) + "\n")
    return path


def test_pose_and_time_are_interpolated_to_each_sample(video, srt):
    warning, samples = read(video, srt(per_second=1), zone=LISBON)
    assert warning == ""
    for at_s, metadata in list(samples.items())[:-1]:
        assert metadata.pose.lat == pytest.approx(40 + at_s * 1e-4, abs=1e-8)
        assert (metadata.pose.height_m, metadata.pose.alt_m, metadata.pose.pitch) == (100, 600, -60)
        assert metadata.captured_at == START.replace(tzinfo=LISBON) + timedelta(seconds=at_s)


def test_a_clock_with_no_zone_gives_way_to_the_containers_time_or_to_none(video, srt, tmp_path):
    first = read(video, srt())[1][0]
    assert (first.captured_at, first.clock) == (None, START)
    dated = ffmpeg("-i", video, "-c", "copy", "-metadata", "creation_time=2025-08-01T13:00:00Z", tmp_path / "d.mp4")
    assert read(dated, srt())[1][0].captured_at == TAKE_OFF


def test_an_embedded_track_serves_as_a_sidecar_does_and_stands_in_for_a_bad_one(video, srt, tmp_path):
    embedded = ffmpeg("-i", video, "-i", srt(), "-c:v", "copy", "-c:s", "mov_text", tmp_path / "embedded.mp4")
    warning, samples = read(embedded)
    assert warning == ""
    assert [each.pose for each in samples.values()] == [each.pose for each in read(video, srt())[1].values()]
    assert read(embedded, tmp_path / "absent.srt")[1] == samples


@pytest.mark.parametrize("lost", [None, {"lat": 0, "lon": 0}], ids=["no cues", "no fix"])
def test_a_gap_in_the_fixes_is_not_bridged(video, srt, lost):
    warning, samples = read(video, srt(lambda at_s: lost if 1.1 < at_s < 5.5 else northward(at_s)))
    unplaced = [int(at_s) for at_s, metadata in samples.items() if metadata.pose is None]
    assert set(unplaced) >= {2, 3, 4}
    assert not set(unplaced) & {0, 6, 7}
    assert "no position for" in warning


def test_the_last_fix_goes_stale(video, tmp_path):
    _, samples = read(video, write_srt(tmp_path / "a.srt", 3), zone=UTC)
    assert [metadata.pose is not None for metadata in samples.values()] == [True] * 4 + [False] * 4
    assert all(metadata.captured_at for metadata in samples.values())


def test_angles_that_were_not_recorded_are_not_invented(video, srt):
    for angles in ({}, {"yaw": 0, "pitch": 0}):
        pose = read(video, srt(lambda _, angles=angles: {"lat": 40, "lon": -8, **angles}))[1][0].pose
        assert (pose.lat, pose.yaw, pose.pitch, pose.roll) == (40, None, None, None)


def test_an_impossible_value_costs_only_itself(video, srt):
    pose = read(video, srt(lambda at_s: northward(at_s) | {"height": 99_999}))[1][0].pose
    assert (pose.lat, pose.height_m, pose.alt_m) == (40, None, 600)


def test_the_lens_follows_the_zoom_and_allows_for_an_unknown_crop(video, srt):
    wide, *_, narrow = read(video, srt(lambda at_s: northward(at_s) | {"focal": 24 if at_s < 4 else 48}))[1].values()
    assert math.degrees(2 * math.atan(80 / wide.camera.lens.focal_xy[0])) == pytest.approx(71.6, abs=0.1)
    assert narrow.camera.lens.focal_xy[0] == pytest.approx(2 * wide.camera.lens.focal_xy[0])
    assert wide.camera.lens.focal_error > 0.1


def test_what_the_sender_says_wins(video, srt):
    given = Overrides(pitch=-30, height_m=50, hfov=90, captured_at=TAKE_OFF)
    at_s, metadata = list(read(video, srt(), overrides=given, zone=UTC)[1].items())[3]
    assert (metadata.pose.pitch, metadata.pose.yaw, metadata.pose.height_m, metadata.pose.alt_m) == (-30, 0, 50, None)
    assert metadata.pose.lat == pytest.approx(40 + at_s * 1e-4)
    assert metadata.camera.lens.focal_xy[0] == pytest.approx(80)
    assert metadata.captured_at == TAKE_OFF + timedelta(seconds=at_s)


def test_subtitles_that_count_on_from_an_earlier_file_start_with_the_video(video, srt):
    assert read(video, srt(first_s=900))[1] == read(video, srt())[1]


@pytest.mark.parametrize(
    ("text", "cause"), [("", "empty"), ("1\n00:00:00,000 --> 00:00:01,000\nHello\n", "no drone telemetry")]
)
def test_a_bad_sidecar_is_a_warning(video, tmp_path, text, cause):
    (sidecar := tmp_path / "a.srt").write_text(text)
    warning, samples = read(video, sidecar)
    assert cause in warning
    assert "cannot be put on the map" in warning
    assert [metadata.pose for metadata in samples.values()] == [None] * SECONDS


def test_no_real_subtitle_file_stops_the_sampling(video):
    sidecars = sorted(sample("drone/srt").glob("*.srt"))
    results = [read(video, sidecar)[1] for sidecar in sidecars]
    assert {len(samples) for samples in results} == {SECONDS}
    assert sum(any(metadata.pose for metadata in samples.values()) for samples in results) > len(sidecars) / 2


@pytest.mark.parametrize(
    ("seconds", "recordings", "started_s", "found_s"),
    [
        (9, [], None, 0),
        (200, [(10, 40), (100, 108)], None, 100),
        (200, [(10, 18), (100, 108)], 103, 100),
        (200, [], 70, 70),
        (200, [], None, None),
        (200, [(10, 18), (100, 108)], None, None),
    ],
)
def test_a_video_is_placed_in_a_flight_log_only_on_evidence(video, tmp_path, seconds, recordings, started_s, found_s):
    given = Overrides(captured_at=started_s and TAKE_OFF + timedelta(seconds=started_s))
    warning, samples = read(video, write_log(tmp_path / "a.csv", seconds, *recordings), overrides=given)
    if found_s is None:
        assert samples[0].pose is None
        assert "where in the flight log" in warning
    else:
        assert samples[0].pose.lat == pytest.approx(40 + found_s * 1e-4, abs=1e-8)


@pytest.mark.parametrize(("cut_off", "found_s"), [(False, 100), (True, 220)])
def test_a_video_stamped_when_it_was_closed_is_placed_at_the_start_of_its_recording(tmp_path, cut_off, found_s):
    log = open_telemetry(write_log(tmp_path / "a.csv", 400, (100, 220)))
    first = next(fix for fix in aligned(log, 120, cut_off, TAKE_OFF + timedelta(seconds=220)) if fix.offset_s == 0)
    assert first.lat == pytest.approx(40 + found_s * 1e-4)


def test_between_takes_the_short_way_round():
    before = Overrides(lat=10, lon=179.9, yaw=350, pitch=-10, roll=-2, height_m=100)
    after = Overrides(lat=12, lon=-179.9, yaw=10, pitch=-30, roll=2, height_m=120)
    expected = {"lat": 11.5, "lon": -179.95, "yaw": 5, "pitch": -25, "roll": 1, "height_m": 115}
    assert pose_between(before, after, 0.75).model_dump(exclude_none=True) == pytest.approx(expected)


def test_between_leaves_out_what_either_side_lacks():
    before = Overrides(lat=10, lon=20, yaw=90, hfov=60, home_lat=1, home_lon=2, captured_at=TAKE_OFF)
    after = Overrides(lat=0, lon=0, pitch=-30, hfov=30, captured_at=TAKE_OFF)
    assert pose_between(before, after, 0.9) == Overrides(hfov=30, home_lat=1, home_lon=2)


def test_between_does_not_average_a_flip_through_nadir():
    pose = pose_between(Overrides(yaw=20, pitch=-89, roll=0), Overrides(yaw=200, pitch=-88, roll=180), 0.4)
    assert (pose.yaw, pose.pitch, pose.roll) == (20, -89, 0)
