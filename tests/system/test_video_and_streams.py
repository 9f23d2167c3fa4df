import subprocess
from datetime import UTC, datetime

import numpy as np
import pytest
from PIL import Image

from monitor.bench.site import free_port
from tests.clips import cut_off, ffmpeg_command, write_clip, write_srt
from tests.shared import sample
from tests.site import next_event, wait_for

ENVIRONMENT = {"EMBERWATCH_ANALYSERS": "2"}


def footage(path, fire, seconds, burning_from_s, **options):
    clear, burning = (
        np.asarray(Image.open(picture).resize((320, 240)))
        for picture in (sample("field/no_fire/aerial-clear_021.jpg"), fire)
    )

    def scene(at_s):
        return np.roll(burning if at_s >= burning_from_s else clear, round(5 * at_s) % 4, axis=1)

    return write_clip(path, seconds, scene, rate=5, gop=5, b_frames=0, **options)


def send(site, clip, subtitles=None):
    files = {"file": (clip.name, clip.read_bytes())} | ({"telemetry": subtitles.read_bytes()} if subtitles else {})
    return site.request("POST", "uploads", site.drone, files=files).raise_for_status().json()["id"]


@pytest.mark.heavy
def test_a_fire_late_in_a_clip_is_one_incident_that_links_to_its_moment_though_the_worker_is_killed(
    site, fire, tmp_path
):
    hovering = {"lat": 41.5, "lon": -7.0, "yaw": 0.0, "pitch": -90.0}
    subtitles = write_srt(tmp_path / "a.srt", 25, lambda _: hovering)
    upload_id = send(site, footage(tmp_path / "a.mp4", fire, 25, 23), subtitles)
    wait_for(lambda: site.request("GET", "frames/1").is_success)
    site.child("worker").kill()

    upload = site.result(upload_id)
    assert (upload["kind"], upload["alert"], upload["warning"]) == ("video", True, None)
    (incident,) = site.get("incidents")["items"]
    assert (incident["lat"], incident["lon"]) == pytest.approx((41.5, -7), abs=1e-3)
    assert incident["clip_s"] >= 23
    moments = site.run(
        "shell", "-v0", "-c", "print(*Frame.objects.order_by('clip_s').values_list('clip_s', flat=True))"
    )
    assert list(map(float, moments.split())) == list(range(25))
    assert site.request("GET", f"frames/{incident['frame_id']}/picture").is_success


def test_a_cut_off_clip_gives_what_it_holds_and_says_so(site, fire, tmp_path):
    upload = site.result(send(site, cut_off(footage(tmp_path / "a.ts", fire, 4, 0), 0.6)))
    assert (upload["alert"], "cut off" in upload["warning"]) == (True, True)


def test_a_pushed_stream_alerts_where_its_telemetry_says_and_then_shows_as_lost(site, fire, tmp_path):
    token = site.add_drone("Merlin")
    address = f"rtmp://127.0.0.1:{free_port()}/live/secret"
    site.run("shell", "-c", f"Stream(drone=Drone.objects.get(name='Merlin'), address='{address}', listens=True).save()")
    command = ffmpeg_command(
        "-re", "-stream_loop", -1, "-i", footage(tmp_path / "a.mp4", fire, 4, 0), "-c", "copy", "-f", "flv", address
    )
    senders = []

    def fly():
        if not senders or senders[-1].poll() is not None:
            senders.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        pose = {"lat": 44.4, "lon": 3.3, "height_m": 80, "yaw": 0, "pitch": -90, "hfov": 60, "state": "flying"}
        site.request("POST", "telemetry", token, json={"captured_at": datetime.now(UTC).isoformat(), **pose})
        return any(each["method"] == "flat" and each["sender"] == "Merlin" for each in site.get("incidents")["items"])

    with site.socket() as events:
        try:
            wait_for(fly, "a located incident")
        finally:
            senders[-1].kill()
        assert next_event(events)["incident"]["lat"] == pytest.approx(44.4, abs=1e-3)

    wait_for(lambda: site.get("status")["streams"][0]["state"] == "down", "the stream to be down")
    assert "secret" not in str(site.get("status")) + site.log
