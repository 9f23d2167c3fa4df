"""Each way in over HTTP, from the first byte sent until the last frame is analysed."""

from collections.abc import Iterator
from datetime import timedelta

from django.utils import timezone

from inference.geo.earth import Place
from monitor.bench.errors import expect
from monitor.bench.inputs import clips, frames
from monitor.bench.rig import Rig
from monitor.bench.stopwatch import Row, once
from monitor.exercise.world.patrol import pose_of

FIRE = Place(42.0, -7.0)
CHUNK_BYTES, REPORTS_AT_ONCE = 8_000_000, 100
TUS = {"Tus-Resumable": "1.0.0"}


def stills(rig: Rig) -> Iterator[Row]:
    client, burning = rig.client, frames.patrol(rig.size(10))
    shots = [(frames.visible(each), pose_of(frames.camera_of(each), FIRE)) for each in burning]
    with once(len(shots)) as timing:
        upload_ids = [client.upload(content, **pose) for content, pose in shots]
        client.wait_until_analysed(upload_ids)
    expect("Which frames alert", [client.result(each)["alert"] for each in upload_ids], burning)
    yield Row("720p stills", "frames", timing)


def video(rig: Rig) -> Iterator[Row]:
    client, content = rig.client, clips.clip(seconds := rig.size(6))
    with once(seconds) as timing:
        client.result(upload_id := _send_resumably(rig, content))
    worst = client.frame(upload_id)
    expect("The worst frame's verdict and second", (worst["verdict"], int(worst["clip_s"])), ("alert", seconds - 1))
    yield Row("1080p30 by tus", "seconds", timing)


def resumable(rig: Rig) -> Iterator[Row]:
    """A second of video, padded, so that what grows is the transfer."""
    client, megabytes = rig.client, max(rig.size(10), rig.size(1) * 5)
    content = clips.padded(clips.clip(1), megabytes * 10**6)
    with once(megabytes) as timing:
        result = client.result(upload_id := _send_resumably(rig, content))
    expect("The verdict", result["verdict"], "alert")
    original = client.request("GET", client.frame(upload_id)["original_url"], follow_redirects=True)
    expect("The file comes back unchanged", original.content == content)
    yield Row("One file", "MB", timing)


def telemetry(rig: Rig) -> Iterator[Row]:
    client, count, start = rig.client, rig.size(1000), timezone.now() - timedelta(days=2)
    reports = [
        {**FIRE.at(0, step / 10)._asdict(), "captured_at": (start + timedelta(seconds=step / 10)).isoformat()}
        for step in range(count)
    ]
    with once(count) as timing:
        for first in range(0, count, REPORTS_AT_ONCE):
            client.as_drone("POST", "/api/v1/telemetry", json=reports[first : first + REPORTS_AT_ONCE])
    frame = client.frame(client.upload(frames.visible(False), captured_at=reports[-1]["captured_at"]))
    expect(
        "The latitude of a frame of that moment",
        round(frame["lat"] or 0, 6),
        round(FIRE.at(0, (count - 1) / 10).lat, 6),
    )
    yield Row(f"In lists of {REPORTS_AT_ONCE}", "reports", timing)


def _send_resumably(rig: Rig, content: bytes) -> str:
    answer = rig.client.as_drone("POST", "/api/v1/resumable/", TUS | {"Upload-Length": str(len(content))})
    address = answer.headers["Location"]
    for offset in range(0, len(content), CHUNK_BYTES):
        headers = TUS | {"Upload-Offset": str(offset), "Content-Type": "application/offset+octet-stream"}
        answer = rig.client.as_drone("PATCH", address, headers, content=content[offset : offset + CHUNK_BYTES])
    return answer.headers["Upload-Id"]
