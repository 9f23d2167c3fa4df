import math
from collections import Counter
from fractions import Fraction
from io import BytesIO
from itertools import pairwise

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from inference.media.frame import Modality
from inference.media.video.clip import Clip
from inference.media.video.parts import split
from inference.media.video.source import Codec
from tests.clips import FRAGMENTED, ffmpeg, hover, landscape, write_clip
from tests.shared import sample

SECONDS = 7
UNEVEN = [Fraction(tenths, 10) for tenths in (0, 1, 2, 3, 9, 19, 20, 21, 22, 39, 41, 55, 56, 57, 69)]
KINDS = {
    "a keyframe each second": ("a.mp4", {}),
    "keyframes that drift past the second": ("a.mov", {"rate": Fraction(15_000, 1001), "gop": 16}),
    "one keyframe": ("a.mp4", {"gop": 999, "b_frames": 3}),
    "only keyframes": ("a.mp4", {"gop": 1, "b_frames": 0}),
    "open groups": ("a.mp4", {"gop": 32, "b_frames": 5, "tuning": "open-gop=1"}),
    "fragments": ("a.mp4", {"gop": 40, "muxer": FRAGMENTED}),
    "a picture a second": ("a.mp4", {"rate": 1, "gop": 4}),
    "uneven rate": ("a.mp4", {"times": UNEVEN, "gop": 6}),
    "10-bit H.265": ("a.mp4", {"codec": "libx265", "pix_fmt": "yuv420p10le", "gop": 32, "b_frames": 3}),
    "TS that starts late": ("a.ts", {"gop": 35, "muxer": {"output_ts_offset": "5000"}}),
    "TS whose clock wraps": ("a.ts", {"gop": 20, "muxer": {"output_ts_offset": "95440"}}),
    "H.265 in M2TS": ("a.m2ts", {"codec": "libx265", "gop": 20}),
}


def restless(at_s):
    """Hovers, but sweeps across new ground from 2 s to 4 s. A grey bar at the top tells the time."""
    pixels = landscape(round(at_s * 30)) if 2 <= at_s < 4 else hover(at_s)
    pixels[:16] = 20 + 30 * at_s
    return pixels


def times(path, start_s=0, end_s=math.inf):
    with Clip(path) as clip:
        return [each.at_s for each in clip.samples(start_s, end_s)]


def first_frame(path, **options):
    with Clip(path, **options) as clip:
        return next(clip.samples()).frame


@pytest.fixture(scope="module", params=KINDS)
def video(request, tmp_path_factory):
    name, options = KINDS[request.param]
    return write_clip(tmp_path_factory.mktemp("clip") / name, SECONDS, restless, **options)


def test_every_second_is_sampled_and_shows_the_picture_of_its_time(video):
    with Clip(video) as clip:
        survey, samples = clip.survey(), list(clip.samples())
        assert clip.damage == ""
    assert samples[-1].at_s < survey.duration_s < SECONDS + 1.5
    assert "cut off" not in survey.warning
    assert {int(each.at_s) for each in samples} == set(range(SECONDS))
    for each in samples:
        assert each.frame.pixels[2:10].mean() == pytest.approx(20 + 30 * each.at_s, abs=3)


def test_any_split_and_any_resume_give_the_same_samples(video):
    with Clip(video) as clip:
        whole = [(each.at_s, each.resume_s) for each in clip.samples()]
    expected = [at_s for at_s, _ in whole]
    assert all(earlier < later for earlier, later in pairwise(expected))
    assert [at_s for second in range(SECONDS + 2) for at_s in times(video, second, second + 1)] == expected
    for index, (_, resume_s) in enumerate(whole):
        assert times(video, resume_s) == expected[index + 1 :]


@pytest.mark.parametrize("gop", [15, 999])
def test_only_a_changing_view_gets_more_than_a_sample_a_second(tmp_path, gop):
    counts = Counter(map(int, times(write_clip(tmp_path / "a.mp4", SECONDS, restless, gop=gop))))
    assert [counts[second] for second in (0, 1, 4, 5, 6)] == [1] * 5
    assert counts[2] == counts[3] == 3


@pytest.mark.parametrize(("widths_per_second", "per_second"), [(0.2, 1), (2, 3)])
def test_a_slow_pan_is_not_a_change_but_a_fast_one_is(tmp_path, widths_per_second, per_second):
    ground = landscape(1, (1600, 96))
    path = write_clip(tmp_path / "a.mp4", 4, lambda at_s: ground[:, int(at_s * widths_per_second * 160) :][:, :160])
    assert len(times(path, 0, 3)) == 3 * per_second


def test_a_hover_with_frequent_keyframes_decodes_nothing_else(tmp_path, monkeypatch):
    path, decoded = write_clip(tmp_path / "a.mp4", 6), []

    class Counting:
        def __init__(self, decoder):
            self.decoder, self.flush_buffers = decoder, decoder.flush_buffers

        def decode(self, packet):
            decoded.extend([packet.is_keyframe] if packet else [])
            return self.decoder.decode(packet)

    new_decoder = Codec.new_decoder
    monkeypatch.setattr(Codec, "new_decoder", lambda codec: Counting(new_decoder(codec)))
    assert times(path, 0, 4) == [0, 1, 2, 3]
    assert decoded == [True] * 5


def test_a_stream_that_refreshes_in_strips_is_sampled_whole(tmp_path):
    path = write_clip(tmp_path / "a.ts", 6, b_frames=0, tuning="intra-refresh=1")
    for start_s, end_s in ((0, 3), (3, 6)):
        with Clip(path) as clip:
            samples = list(clip.samples(start_s, end_s))
            assert ([int(each.at_s) for each in samples], clip.damage) == (list(range(start_s, end_s)), "")
        assert all(np.abs(each.frame.pixels - hover(each.at_s).astype(int)).mean() < 10 for each in samples)


def test_transport_streams_joined_end_to_end_are_read_to_the_end(tmp_path):
    pieces = [write_clip(tmp_path / f"{seconds}.ts", seconds).read_bytes() for seconds in (4, 3)]
    (joined := tmp_path / "joined.ts").write_bytes(b"".join(pieces))
    with Clip(joined) as clip:
        assert clip.survey().duration_s == pytest.approx(7, abs=0.2)
    assert [int(at_s) for at_s in times(joined, 0, 5) + times(joined, 5)] == list(range(7))


def test_the_field_clip_costs_a_sample_a_second():
    assert list(map(int, times(sample("field/aerial-smoke.mp4")))) == list(range(18))


def test_a_large_frame_is_worked_on_small_and_kept_whole_as_evidence(tmp_path):
    with Clip(write_clip(tmp_path / "a.mp4", 0.1, lambda _: landscape(0, (1280, 720)))) as clip:
        (only,) = clip.samples()
    assert (only.frame.size_wh, only.frame.pixels.shape) == ((1280, 720), (360, 640, 3))
    evidence = np.asarray(Image.open(BytesIO(only.jpeg())), int)
    assert np.abs(evidence - landscape(0, (1280, 720))).mean() < 5


@pytest.mark.parametrize("full_range", [False, True])
def test_levels_survive_either_range(tmp_path, full_range):
    ramp = np.broadcast_to(np.linspace(0, 255, 160).astype(np.uint8)[None, :, None], (96, 160, 3))
    path = write_clip(tmp_path / "a.mp4", 1, lambda _: ramp, codec="libx265", full_range=full_range)
    assert np.abs(first_frame(path).pixels - ramp.astype(int)).mean() < 2.5


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_video_comes_out_as_a_player_shows_it(tmp_path, degrees):
    plain = write_clip(tmp_path / "plain.mp4", 0.2)
    with av.open(str(plain)) as source, av.open(str(turned := tmp_path / "turned.mp4"), "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        stream.set_display_rotation(degrees)
        for packet in filter(lambda packet: packet.size, source.demux()):
            packet.stream = stream
            target.mux(packet)
    shown = np.asarray(Image.open(ffmpeg("-i", turned, "-frames:v", 1, tmp_path / "shown.png")), int)
    frame = first_frame(turned)
    assert frame.size_wh == frame.metadata.camera.size_wh == shown.shape[1::-1]
    assert np.abs(frame.pixels - shown).mean() < 5


def test_cover_art_and_a_preview_are_passed_over(tmp_path):
    small = write_clip(tmp_path / "small.mp4", 2, lambda _: landscape(1, (64, 48)))
    Image.fromarray(landscape(2, (320, 240))).save(cover := tmp_path / "cover.jpg")
    inputs = ["-i", small, "-i", write_clip(tmp_path / "main.mp4", 2), "-i", cover, "-map", 0, "-map", 1, "-map", 2]
    path = ffmpeg(*inputs, "-c", "copy", "-disposition:2", "attached_pic", tmp_path / "all.mp4")
    assert first_frame(path).size_wh == (160, 96)


def test_thermal_video_is_recognised_unless_the_sender_says_otherwise(tmp_path):
    grey = cv2.cvtColor(landscape(0, (160, 128))[..., 0], cv2.COLOR_GRAY2RGB)
    white_hot, colour = write_clip(tmp_path / "t.mp4", 0.2, lambda _: grey), write_clip(tmp_path / "v.mp4", 0.2)
    assert first_frame(white_hot).modality == Modality.THERMAL
    assert first_frame(white_hot, modality=Modality.RGB).thermal is None
    assert first_frame(colour).modality == Modality.RGB
    assert first_frame(colour, modality=Modality.THERMAL).modality == Modality.THERMAL


@pytest.mark.parametrize(("duration_s", "starts"), [(0, [0]), (3.9, [0]), (18, [0, 9]), (100.5, [0, 25, 50, 75])])
def test_parts_meet_at_whole_seconds(duration_s, starts):
    assert split(duration_s, workers=2) == list(pairwise([*starts, math.inf]))
