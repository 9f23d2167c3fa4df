import subprocess
import sys
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from io import BytesIO

import av
import psutil
import pytest
from PIL import Image

from inference.stream import StreamReader, StreamState, check_address
from inference.stream.inbox import Inbox
from monitor.bench.site import free_port
from tests.clips import ffmpeg_command, landscape, write_clip
from tests.processes import is_gone, spawned_by
from tests.site import wait_for

MUXERS = {"rtmp": "flv", "rtsp": "rtsp", "srt": "mpegts"}


@pytest.fixture(scope="module")
def moving(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("clip") / "a.mp4", 4, lambda at_s: landscape(int(at_s * 5)), b_frames=0)


@pytest.fixture
def running():
    """Enters a context, and leaves it when the test ends."""
    with ExitStack() as stack:
        yield stack.enter_context


@contextmanager
def reading(url, listen=False):
    reader = StreamReader(url, listen)
    reader.start()
    try:
        yield reader
    finally:
        reader.stop()


@contextmanager
def sending(clip, url, *options):
    source = ["-re", "-stream_loop", -1, "-i", clip, "-c", "copy", "-flush_packets", 1]
    command = ffmpeg_command(*source, *options, "-f", MUXERS[url.partition(":")[0]], url)
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as sender:
        try:
            yield sender
        finally:
            sender.kill()


def address(scheme, path="/live/secret-key"):
    return f"{scheme}://127.0.0.1:{free_port()}{path}"


def reaches(reader, state):
    """The reason that came with it."""
    return wait_for(lambda: (status := reader.status())[0] == state and status)[1]


def push_until(look, running, clip, url):
    """As a drone does, tries again until someone is listening."""
    senders = []

    def try_again():
        if not senders or senders[-1].poll() is not None:
            senders.append(running(sending(clip, url)))
        return look()

    wait_for(try_again)
    return senders[-1]


def decoders_of(pid=None):
    return spawned_by(psutil.Process(pid))


@pytest.mark.parametrize(
    "url", ["rtsp://user:pw@cam.example/a", "RTSPS://[::1]:322/a", "rtmp://h/a/k", "rtmps://h/a", "srt://h:9000?a=b"]
)
def test_stream_protocols_are_accepted(url):
    assert check_address(url) is None


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("", "must start with"),
        ("file:///secret", "must start with"),
        ("http://cam.example/secret.m3u8", "must start with"),
        ("concat:rtsp://cam.example/secret", "must start with"),
        ("rtsp:///secret", "no host"),
        ("rtsp://cam.example:secret/", "malformed"),
        ("srt://cam.example?passphrase=secret", "needs a port"),
        ("rtmp://cam.example/secret live=1", "spaces"),
        ("rtsp://cam.example/secret\r\n", "control"),
    ],
)
def test_other_addresses_are_refused_without_being_repeated(url, cause):
    with pytest.raises(ValueError, match=cause) as refusal:
        check_address(url)
    assert "secret" not in str(refusal.value)


def test_it_cannot_listen_with_tls():
    with pytest.raises(ValueError, match="certificate"):
        StreamReader("rtmps://127.0.0.1/live/key", listen=True)


def test_a_pulled_stream_is_found_lost_and_found_again(moving, running):
    reader = running(reading(url := address("rtmp")))
    assert reaches(reader, StreamState.DOWN) == "The stream cannot be read: Connection refused."
    assert reader.newest() is None
    for _ in range(2):
        began = datetime.now(UTC)
        with sending(moving, url, "-listen", 1):
            reaches(reader, StreamState.LIVE)
            shot = wait_for(reader.newest)
        assert Image.open(BytesIO(shot.jpeg)).size == (160, 96)
        assert began < shot.received_at <= datetime.now(UTC)
        assert "secret" not in reaches(reader, StreamState.DOWN)
        reader.newest()
        assert reader.newest() is None


@pytest.mark.parametrize(("scheme", "path"), [("rtmp", "/live/secret-key"), ("rtsp", "/live"), ("srt", "")])
def test_a_pushed_stream_is_received_and_a_stall_shows(moving, running, scheme, path):
    reader = running(reading(url := address(scheme, path), listen=True))
    assert reader.status() == (StreamState.CONNECTING, "Waiting for the drone to connect.")
    sender = push_until(reader.newest, running, moving, url)
    assert reader.status()[0] == StreamState.LIVE
    psutil.Process(sender.pid).suspend()
    assert reaches(reader, StreamState.DOWN)
    sender.kill()
    push_until(lambda: reader.status()[0] == StreamState.LIVE, running, moving, url)


def test_wide_pixels_are_made_square_so_that_angles_hold(running, tmp_path):
    clip = write_clip(tmp_path / "a.mp4", 4, lambda at_s: landscape(int(at_s * 5)), b_frames=0, tuning="sar=3/2")
    running(sending(clip, url := address("rtmp"), "-listen", 1))
    assert Image.open(BytesIO(wait_for(running(reading(url)).newest).jpeg)).size == (240, 96)


def test_srt_is_pulled_with_its_passphrase(moving, running):
    url = address("srt", "?passphrase=a-long-secret")
    running(sending(moving, f"{url}&mode=listener"))
    assert Image.open(BytesIO(wait_for(running(reading(url)).newest).jpeg)).size == (160, 96)


def test_srt_without_ffmpeg_says_what_is_missing(running, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "need the ffmpeg program" in reaches(running(reading(address("srt", ""))), StreamState.DOWN)


def test_a_push_with_the_wrong_key_is_turned_away(moving, running):
    reader = running(reading(url := address("rtmp"), listen=True))
    push_until(lambda: "wrong stream key" in reader.status()[1], running, moving, url.replace("secret", "other"))
    assert reader.newest() is None


def test_one_picture_sent_over_and_over_is_frozen_until_it_moves(tmp_path, running):
    clip = write_clip(tmp_path / "a.mp4", 12, lambda at_s: landscape(0 if at_s < 10 else int(at_s * 5)), b_frames=0)
    running(sending(clip, url := address("rtmp"), "-listen", 1))
    reader = running(reading(url))
    assert reaches(reader, StreamState.FROZEN) == "The picture has stopped changing."
    assert reader.newest() is None
    assert wait_for(reader.newest)


def test_a_decoder_that_falls_behind_skips_to_the_newest_keyframe():
    inbox = Inbox()
    for tenth in range(104):
        packet = av.Packet(b"picture")
        packet.is_keyframe = tenth % 50 == 0
        inbox.put(packet, now=tenth / 10)
        if tenth == 30:
            assert inbox.take(0) is None
    waiting = list(iter(lambda: inbox.take(0), None))
    assert [(each.at, each.follows_gap) for each in waiting] == [
        (10, True),
        (10.1, False),
        (10.2, False),
        (10.3, False),
    ]


def test_a_crashed_decoder_is_replaced_and_a_stopped_reader_leaves_none():
    others = set(decoders_of())
    with reading(address("rtmp"), listen=True) as reader:
        (first,) = wait_for(lambda: set(decoders_of()) - others)
        first.kill()
        assert "restarted" in reaches(reader, StreamState.DOWN)
        (second,) = wait_for(lambda: set(decoders_of()) - others - {first})
    assert not second.is_running()
    assert reader.status()[0] == StreamState.DOWN


def test_the_decoder_and_its_relay_die_with_their_parent():
    ffmpeg_command()
    code = f"from inference.stream import *; StreamReader({address('srt', '')!r}, True).start(); input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE) as parent:
        (decoder,) = wait_for(lambda: decoders_of(parent.pid))
        (relay,) = wait_for(lambda: [child for child in decoder.children() if child.name() == "ffmpeg"])
        parent.kill()
    wait_for(lambda: is_gone(decoder) and is_gone(relay), "both to end")
