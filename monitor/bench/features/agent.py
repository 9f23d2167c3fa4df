"""`emberwatch push` and the server together, until the last frame is analysed."""

import json
import time
from collections.abc import Iterator
from contextlib import closing, suppress

from monitor.bench.client import Client, Json
from monitor.bench.errors import expect
from monitor.bench.inputs import clips, frames
from monitor.bench.rig import Rig
from monitor.bench.site import free_port, wait_for
from monitor.bench.stopwatch import Row, once

LONGEST_UNSEEN_S = 60


def card(rig: Rig) -> Iterator[Row]:
    options, files = _options(rig.client, "Card"), frames.write_card(folder := rig.new_folder(), rig.size(10))
    with once(len(files)) as timing:
        printed = rig.site.run("push", folder, "--json", *options)
    lines = map(json.loads, printed.splitlines())
    expect("Which files alert", {line["file"]: line["verdict"] == "alert" for line in lines}, files)
    yield Row("720p stills", "frames", timing)


def watched_folder(rig: Rig) -> Iterator[Row]:
    client, watched, files = rig.client, rig.new_folder(), frames.write_card(made := rig.new_folder(), rig.size(10))
    (watched / "first.jpg").write_bytes(frames.visible(False))
    with rig.site.started("push", watched, "--watch", *_options(client, "Watched")) as said:
        wait_for(lambda: said() and _flown(client, "Watched")["frames"], "the agent")
        with once(len(files)) as timing:
            made.rename(watched / "DCIM")
            wait_for(lambda: said() and _flown(client, "Watched")["frames"] > len(files), "the folder's frames")
    flight = _flown(client, "Watched")
    expect("Frames and alerts", (flight["frames"] - 1, flight["alerts"]), (len(files), sum(files.values())))
    yield Row("720p stills", "frames", timing)


def stream(rig: Rig) -> Iterator[Row]:
    """It plays in real time, so only its CPU time says anything."""
    client, seconds, address = rig.client, rig.size(2), f"rtmp://127.0.0.1:{free_port()}/live/bench"
    with (
        rig.site.started("push", address, "--listen", *_options(client, "Stream")) as said,
        closing(wait_for(lambda: _publishing(address) if said() else None, "the agent")) as camera,
    ):
        _play_until(camera, False, client, "frames")
        with once(seconds) as timing:
            for _ in range(seconds):
                _play_a_second(camera, False)
        expect("Alerts before the fire", _flown(client, "Stream")["alerts"], 0)
        _play_until(camera, True, client, "alerts")
    yield Row("1080p30 by RTMP, live", "seconds", timing)


def _play_until(camera: clips.Camera, is_burning: bool, client: Client, counted: str) -> None:
    for _ in range(LONGEST_UNSEEN_S):
        _play_a_second(camera, is_burning)
        if count := _flown(client, "Stream")[counted]:
            break
    expect(f"The stream gives {counted}", count > 0)


def _play_a_second(camera: clips.Camera, is_burning: bool) -> None:
    ends_at = time.monotonic() + 1
    camera.film(is_burning)
    time.sleep(max(ends_at - time.monotonic(), 0))


def _publishing(address: str) -> clips.Camera | None:
    with suppress(ConnectionRefusedError):
        return clips.Camera(address, "flv")
    return None


def _options(client: Client, flight: str) -> tuple[str, ...]:
    return "--flight", flight, "--server", client.url, f"--token={client.token}"


def _flown(client: Client, name: str) -> Json:
    named = [flight for flight in client.get("flights", limit=2)["items"] if flight["name"] == name]
    return named[0] if named else {"frames": 0, "alerts": 0}
