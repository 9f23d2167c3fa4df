import contextlib
import socket
import subprocess
import sys
from io import BytesIO

import av
import numpy as np
import pytest
from PIL import Image

from inference.media.errors import UnreadableMedia
from inference.media.video.clip import Clip
from inference.media.video.container import HEAD_BYTES, video_format
from tests.clips import FASTSTART, FRAGMENTED, cut_off, ffmpeg, hover, landscape, write_clip


def read(path, *span, **options):
    with Clip(path, **options) as clip:
        return clip.survey(), list(clip.samples(*span)), clip.damage


def seconds_of(samples):
    return sorted({int(each.at_s) for each in samples})


def overwrite(path, from_s, to_s, filler):
    """Spoils the data of the pictures in that span, and leaves the container as it was."""
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        packets = [each for each in container.demux(stream) if each.size]
        spoilt = [each for each in packets if from_s <= (each.pts - stream.start_time) * stream.time_base < to_s]
    start, stop = spoilt[0].pos, spoilt[-1].pos + spoilt[-1].size
    data = bytearray(path.read_bytes())
    data[start:stop] = filler(stop - start)
    path.write_bytes(data)


@pytest.mark.parametrize(("name", "kind"), [("a.mp4", "MP4"), ("a.mov", "MOV"), ("a.ts", "TS"), ("a.m2ts", "TS")])
def test_formats_are_known_by_their_first_bytes(tmp_path, name, kind):
    assert video_format(write_clip(tmp_path / name, 1).read_bytes()[:HEAD_BYTES]) == kind


@pytest.mark.parametrize(
    "head",
    [
        b"",
        b"G" * 1024,
        b"GIF89a" + bytes(1018),
        b"The free text of a note",
        b"\0\0\0\x18ftypheic\0\0\0\0mif1heic",
        b"\0\0\0\x1cftypavif\0\0\0\0avifmif1miaf",
        b"\0\0\0\x18ftypM4A \0\0\0\0M4A isom",
    ],
)
def test_other_files_are_not_video(head):
    assert video_format(head) is None


def test_the_web_process_needs_no_decoder():
    code = "import sys, inference.stream, inference.media.video.container, inference.media.video.files; "
    assert subprocess.check_output([sys.executable, "-c", code + "print('av' in sys.modules)"]).strip() == b"False"


@pytest.mark.parametrize(("name", "muxer"), [("a.ts", None), ("a.mp4", FASTSTART), ("a.mp4", FRAGMENTED)])
def test_a_cut_off_recording_gives_what_it_holds_and_says_so(tmp_path, name, muxer):
    path = cut_off(write_clip(tmp_path / name, 10, muxer=muxer), 0.66)
    survey, samples, damage = read(path)
    assert 5 < survey.duration_s < 7.5
    assert f"cut off at 0:0{int(survey.duration_s)}." in survey.warning
    assert seconds_of(samples) == list(range(int(np.ceil(survey.duration_s))))
    assert damage == ""
    assert read(path, 9)[1:] == ([], "")


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_an_mp4_that_lost_its_index_is_salvaged_from_between_its_sound(tmp_path, codec):
    silent = write_clip(tmp_path / "silent.ts", 10, codec=codec, b_frames=0)  # TS repeats the parameter sets
    path = ffmpeg("-i", silent, "-f", "lavfi", "-i", "anoisesrc=d=10:seed=1", "-c:v", "copy", tmp_path / "a.mp4")
    survey, samples, damage = read(cut_off(path, 0.66))
    assert 5.5 < survey.duration_s < 7.5
    assert "cut off" in survey.warning
    assert "counted at 15 frames a second" in survey.warning
    assert (seconds_of(samples), damage) == (list(range(int(np.ceil(survey.duration_s)))), "")
    assert all(np.abs(each.frame.pixels - hover(each.at_s).astype(int)).mean() < 8 for each in samples)
    assert [each.at_s for each in read(path, 3)[1]] == [each.at_s for each in samples if each.at_s >= 3]


def test_an_mp4_with_neither_index_nor_parameters_is_refused_with_the_remedy(tmp_path):
    with pytest.raises(UnreadableMedia, match=r"before its index was written.*Put the card back"):
        read(cut_off(write_clip(tmp_path / "a.mp4"), 0.6))


def test_a_makers_trailer_is_not_taken_for_a_cut(tmp_path):
    path = write_clip(tmp_path / "a.mp4", 2)
    path.write_bytes(path.read_bytes() + b"\xff\x01 notes of the camera")
    assert "cut off" not in read(path)[0].warning


@pytest.mark.parametrize("filler", [bytes, np.random.default_rng(0).bytes], ids=["zeros", "noise"])
@pytest.mark.parametrize("codec", ["libx264", "libx265"])
@pytest.mark.parametrize("name", ["a.mp4", "a.ts"])
def test_damage_is_reported_by_the_part_that_holds_it_and_sampling_goes_on(tmp_path, name, codec, filler):
    overwrite(path := write_clip(tmp_path / name, 10, codec=codec, b_frames=0), 4, 6, filler)
    _, samples, damage = read(path)
    assert {0, 1, 2, 3, 7, 8, 9} <= set(seconds_of(samples))
    assert "damaged from 0:0" in damage
    assert "damaged from 0:04 to 0:05" in read(path, 4, 5)[2]
    assert "damaged from 0:05 to 0:06" in read(path, 5, 6)[2]
    assert read(path, 0, 3)[2] == read(path, 7)[2] == ""


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_a_lost_keyframe_is_not_an_all_clear_for_the_pictures_that_needed_it(tmp_path, codec):
    path = write_clip(tmp_path / "a.mp4", 9, lambda at_s: landscape(int(at_s / 3)), gop=45, b_frames=0, codec=codec)
    overwrite(path, 3, 3.05, bytes)
    assert "0:03 to 0:06" in read(path)[2]
    assert "0:05 to 0:06" in read(path, 5, 6)[2]
    assert read(path, 6)[2] == ""


@pytest.mark.parametrize("name", ["a.mp4", "a.ts"])
def test_random_damage_gives_samples_or_a_clear_error(tmp_path, name):
    clean, random, readable = write_clip(tmp_path / name, 3).read_bytes(), np.random.default_rng(0), 0
    for index in range(40):
        data = np.frombuffer(clean, np.uint8).copy()
        data[random.integers(16, len(data), 30)] = random.integers(0, 256, 30)
        (path := tmp_path / f"{index}{name}").write_bytes(data.tobytes())
        with contextlib.suppress(UnreadableMedia):
            readable += bool(read(path)[1])
    assert readable > 10


def test_unreadable_files_say_why(tmp_path):
    Image.new("RGB", (64, 64)).save(still := BytesIO(), "PNG")
    video = write_clip(tmp_path / "good.mp4", 1, muxer=FASTSTART).read_bytes()
    sound = ffmpeg("-f", "lavfi", "-i", "sine=d=0.2", tmp_path / "sound.mp4").read_bytes()
    blank = video[: video.index(b"mdat") + 4].ljust(len(video), b"\0")
    cases = {b"": "empty", still.getvalue(): "not a video", sound: "no video track", blank: "no picture in it"}
    for data, cause in cases.items():
        (tmp_path / "bad.mp4").write_bytes(data)
        with pytest.raises(UnreadableMedia, match=cause):
            read(tmp_path / "bad.mp4")
    with pytest.raises(UnreadableMedia, match="No such file"):
        read(tmp_path / "absent.mp4")
    with pytest.raises(UnreadableMedia, match=r"160 x 96 pixels, over the limit of 0\.01 megapixels"):
        read(tmp_path / "good.mp4", max_pixels=10_000)


@pytest.mark.parametrize("disguise", [b"", b"\0\0\0\x10ftypisom\0\0\0\0\0\0\0\x08moov\n"])
def test_a_playlist_named_as_a_video_leads_nowhere(tmp_path, disguise):
    other = write_clip(tmp_path / "other.ts", 1)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        for playlist in (
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n",
            f"ffconcat version 1.0\nfile {other.name}\n",
        ):
            (tmp_path / "a.mp4").write_bytes(disguise + playlist.encode())
            with pytest.raises(UnreadableMedia):
                read(tmp_path / "a.mp4")
        with pytest.raises(BlockingIOError):
            server.accept()
