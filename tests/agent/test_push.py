"""The real command against a real server."""

import json
import os
import pty
import re
import socket
import subprocess
import threading
from contextlib import ExitStack
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from pymavlink.dialects.v20 import ardupilotmega as mav

from agent.transfer import TUS
from monitor.bench.site import free_port
from tests.agent.imagery import SUBTITLES, meadow, unique, unique_clip, write
from tests.agent.link import Link
from tests.agent.pilot import Push, stored
from tests.clips import ffmpeg_command, write_clip
from tests.shared import sample
from tests.site import Site

MB = 10**6


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site"), EMBERWATCH_ANALYSERS="1", EMBERWATCH_MAX_STILL_MB="8").running() as site:
        yield site


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    write_clip(path := tmp_path_factory.mktemp("clip") / "clip.mp4", seconds=2)
    return path.read_bytes()


@pytest.fixture
def card(tmp_path):
    (tmp_path / "card").mkdir()
    return tmp_path / "card"


@pytest.fixture
def link(site):
    with Link(site) as link:
        yield link


@pytest.fixture
def push(site, tmp_path, link):
    with ExitStack() as stack:
        yield lambda *arguments, server=link.url, **options: stack.enter_context(
            Push(site, tmp_path, *arguments, server=server, **options)
        )


def uploads(site, pattern):
    return stored(site, "SELECT * FROM ingest_upload WHERE name LIKE ? ORDER BY received_at", pattern)


def frames(site, pattern):
    query = "SELECT f.* FROM ingest_frame f JOIN ingest_upload u ON u.id = upload_id WHERE u.name LIKE ?"
    return stored(site, query, pattern)


def test_every_file_of_a_card_is_accounted_for(site, push, card, clip):
    picture = meadow()
    contents = {
        "DCIM/a.JPG": picture,
        "DCIM/b copy.JPG": picture,
        'DCIM/caf\udce9 "[red]".jpg': meadow(),
        "DCIM/cut.JPG": meadow()[:1500],
        "DCIM/huge.JPG": meadow(padded_to=9 * MB),
        "DCIM/noise.xyz": os.urandom(6 * MB),
        "DCIM/clip.MP4": unique_clip(clip),
        "DCIM/clip.SRT": SUBTITLES.encode(),
        "DCIM/clip.THM": meadow(),
        ".DS_Store": b"junk",
    }
    for name, content in contents.items():
        write(card / name, content)
    (card / "gone.jpg").symlink_to(card / "nowhere")

    first = push(card, "--json", "--flight", "Ridge, night", "--mop-up")
    assert first.finish() == 1, first.said
    assert {name: row["outcome"] for name, row in first.files.items()} == {
        "DCIM/a.JPG": "no position",
        "DCIM/b copy.JPG": "duplicate",
        'DCIM/caf%E9 "[red]".jpg': "no position",
        "DCIM/cut.JPG": "unreadable",
        "DCIM/huge.JPG": "unreadable",
        "DCIM/noise.xyz": "unreadable",
        "DCIM/clip.MP4": "analysed",
        "DCIM/clip.SRT": "telemetry",
        "DCIM/clip.THM": "skipped",
        ".DS_Store": "skipped",
        "gone.jpg": "unreadable",
    }
    assert [(upload["mop_up"], upload["realm"]) for upload in uploads(site, "a.JPG")] == [(True, "current")]

    again = push(card, "--flight", "Ridge, night", "--mop-up")
    assert again.finish() == 1
    assert "11 files: 1 analysed, 2 no position, 1 duplicate, 1 telemetry, 2 skipped, 4 unreadable" in again.printed
    assert "noise.xyz: The file is not a picture" in again.printed
    assert "Ridge, night" in again.printed
    assert all((card / name).read_bytes() == content for name, content in contents.items())


def test_a_single_video_brings_its_subtitles_and_a_terminal_is_asked_if_it_is_an_archive(site, push, card, clip):
    write(card / "asked.srt", SUBTITLES)
    write(card / "neighbour.jpg", meadow())
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"archive\n")
    agent = push(write(card / "asked.mp4", unique_clip(clip)), "--json", stdin=terminal, stderr=terminal)
    os.close(terminal)
    with pytest.raises(OSError), open(keyboard, "rb") as screen:  # noqa: PT011, PTH123 - how a terminal ends
        screen.read()
    assert agent.finish() == 0
    assert {name: row["outcome"] for name, row in agent.files.items()} == {
        "asked.mp4": "analysed",
        "asked.srt": "telemetry",
    }
    assert [upload["realm"] for upload in uploads(site, "asked.mp4")] == ["archive"]


def test_a_large_file_resumes_after_a_kill(site, push, card, link):
    write(card / "large.jpg", meadow(padded_to=6 * MB))
    link.bits_per_s = 8 * MB
    killed = push(card)
    killed.until(lambda: len(link.carried) > 3 * MB)
    killed.kill()
    link.bits_per_s = None
    assert not uploads(site, "large.jpg")
    assert push(card).finish() == 0
    assert len(link.carried) < 7.5 * MB
    assert len(frames(site, "large.jpg")) == 1


def test_a_large_file_starts_again_if_the_server_has_lost_its_part(site, push, card, link):
    write(card / "lost.jpg", meadow(padded_to=4 * MB))
    link.bits_per_s = 8 * MB
    agent = push(card)
    agent.until(lambda: len(link.carried) > MB)
    link.is_up = False
    agent.until_it_says("Cannot reach")
    part = re.search(rb"PATCH /api/v1/(\S+)", bytes(link.carried))[1].decode()
    site.http.delete(f"/api/v1/{part}", headers={"Authorization": f"Bearer {site.drone}", **TUS}).raise_for_status()
    link.bits_per_s, link.is_up = None, True
    assert agent.finish() == 0, agent.said
    assert len(frames(site, "lost.jpg")) == 1


def test_a_watched_folder_survives_an_outage_and_a_kill(site, push, card, link, clip):
    write(card / "watched-old.jpg", meadow())
    link.is_up = False
    killed = push(card, "--watch")
    killed.until_it_says("Cannot reach")
    twin = push(card, "--watch")
    assert (twin.finish(), "already sending" in twin.said) == (2, True)
    killed.kill()

    agent = push(card, "--watch")
    agent.until_it_says("Cannot reach")
    link.is_up = True
    agent.until_it_says("Sent watched-old.jpg")
    write(card / "watched-new.jpg", meadow())
    write(card / "watched-text.jpg", "not a picture, whatever its name")
    write(card / "watched-clip.mp4", unique_clip(clip))
    write(card / "watched-clip.srt", SUBTITLES)
    agent.until(lambda: frames(site, "watched-clip.mp4"))
    agent.until_it_says("Not sent: watched-text.jpg: The file is not a picture")
    assert agent.interrupt() == 0
    sent = [(upload["name"], upload["is_bulk"]) for upload in uploads(site, "watched-%.jpg")]
    assert sent == [("watched-old.jpg", True), ("watched-new.jpg", False)]
    assert frames(site, "watched-clip.mp4")[0]["lat"] == pytest.approx(39.5)


def test_on_board_an_alert_interrupts_a_routine_file_and_the_rest_follows(site, push, card, link):
    link.bits_per_s = 256_000
    agent = push(card, "--watch", "--onboard")
    agent.until_it_says("Analysing on board")
    write(card / "onboard-routine.jpg", meadow(padded_to=7 * MB))
    agent.until(lambda: b"PATCH" in link.carried)
    write(card / "onboard-damaged.png", b"\x89PNG and then nothing but IEND\xaeB`\x82")
    write(card / "onboard-fire.jpg", unique(sample("field/fire/aerial-fire_018.jpg").read_bytes()))
    agent.until_it_says("Sent onboard-fire.jpg")
    assert [(upload["name"], upload["is_bulk"]) for upload in uploads(site, "onboard-%")] == [
        ("onboard-fire.jpg", False)
    ]
    link.bits_per_s = None
    agent.until_it_says("Sent onboard-routine.jpg")
    agent.until_it_says("Not sent: onboard-damaged.png")
    assert b'filename="onboard-damaged.png"' in link.carried


def test_on_board_a_cards_fire_goes_first_and_live(site, push, card):
    for index in range(4):
        write(card / f"sorted-{index}.jpg", meadow())
    write(card / "sorted-last.jpg", unique(sample("field/fire/aerial-fire_018.jpg").read_bytes()))
    agent = push(card, "--onboard")
    assert agent.finish() == 0, agent.said
    first, *rest = uploads(site, "sorted-%")
    assert (first["name"], first["is_bulk"], len(rest)) == ("sorted-last.jpg", False, 4)
    assert "alert       sorted-last.jpg" in agent.printed


def test_a_flight_log_is_replayed_to_the_server(site, push):
    agent = push("--mavlink", sample("drone/ardupilot_flight.tlog"))
    assert agent.finish() == 0, agent.said
    poses = [json.loads(fix["pose"]) for fix in stored(site, "SELECT pose FROM fleet_fix WHERE at LIKE '2015-%'")]
    assert len(poses) > 1000
    assert all(pose["lat"] == pytest.approx(-35.362, abs=0.01) for pose in poses)
    assert not any("pitch" in pose for pose in poses), "its mount reports only its servos"
    assert "refuses" not in agent.said


def test_a_stream_is_spooled_through_an_outage_and_placed_by_mavlink(site, push, link):
    url, port = f"rtmp://127.0.0.1:{free_port()}/live/drone", free_port(socket.SOCK_DGRAM)
    camera = ffmpeg_command("-re", "-f", "lavfi", "-i", "testsrc=r=5", "-g", 5, "-f", "flv", "-listen", 1, url)
    messages = [
        mav.MAVLink_heartbeat_message(2, 3, mav.MAV_MODE_FLAG_SAFETY_ARMED, 0, 4, 3),
        mav.MAVLink_mount_orientation_message(0, 0, -60, 0),
        mav.MAVLink_global_position_int_message(0, 401000000, -84000000, 300_000, 100_000, 0, 0, 0, 9000),
    ]
    link.is_up = False
    with subprocess.Popen(camera) as streaming, socket.socket(type=socket.SOCK_DGRAM) as radio, ExitStack() as stack:
        stack.callback(streaming.kill)

        def flying_until(condition):
            def fly():
                for message in messages:
                    radio.sendto(message.pack(mav.MAVLink(None, 1, 1)), ("127.0.0.1", port))
                return condition()

            agent.until(fly)

        agent = push(url, "--mavlink", f"udp:127.0.0.1:{port}", "--spool-mb", "0.05")
        flying_until(lambda: "Frames dropped unsent" in agent.said)
        link.is_up = True
        flying_until(lambda: len(frames(site, "stream-%")) >= 4)
        assert agent.interrupt() == 0
    times = [datetime.fromisoformat(json.loads(row["form"])["captured_at"]) for row in uploads(site, "stream-%")]
    assert times[0] > min(times), "the newest did not go first"
    assert [frame["lat"] for frame in frames(site, "stream-%")[:2]] == pytest.approx([40.1, 40.1])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"token": ""}, "EMBERWATCH_TOKEN"),
        ({"token": "mistyped"}, "does not accept this token"),
        ({"server": "127.0.0.1:8000"}, "--server must look like"),
    ],
)
def test_a_wrong_token_or_address_is_said_at_once(push, card, options, cause):
    agent = push(card, "--watch", **options)
    assert (agent.finish(), cause in agent.said) == (2, True), agent.said


def test_another_kind_of_server_is_not_retried(push, card):
    with HTTPServer(("127.0.0.1", 0), Elsewhere) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        plain, secure = (push(card, server=f"{scheme}://127.0.0.1:{other.server_port}") for scheme in ("http", "https"))
        statuses = plain.finish(), secure.finish()
        other.shutdown()
    assert statuses == (2, 2)
    assert "not as Emberwatch does" in plain.said
    assert "no secure connection" in secure.said


class Elsewhere(BaseHTTPRequestHandler):
    """Has no handlers, so answers 501."""


def test_sending_loads_no_model_and_makes_no_database(site, push, card, tmp_path, monkeypatch):
    monkeypatch.setitem(site.environment, "PYTHONPROFILEIMPORTTIME", "1")
    agent = push(write(card / "light.jpg", meadow()), "--no-wait")
    assert agent.finish() == 0
    imported = {line.split()[-1] for line in agent.said.splitlines()}
    assert "httpx" in imported
    assert not imported & {"openvino", "torch"}
    assert [path.name for path in (tmp_path / "field").iterdir()] == ["spool"]
