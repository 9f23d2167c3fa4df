"""`emberwatch detect`, start-up included."""

import json
from collections.abc import Iterator
from pathlib import Path

from inference.geo import distance_m
from inference.geo.earth import Place
from monitor.bench.errors import expect
from monitor.bench.inputs import clips, frames
from monitor.bench.rig import Rig
from monitor.bench.stopwatch import Row, once

FIRE, FIRE_RADIUS_M = Place(41.0, -7.0), 150


def stills(rig: Rig) -> Iterator[Row]:
    files = frames.write_card(folder := rig.new_folder(), rig.size(10))
    with once(len(files)) as timing:
        printed = rig.site.run("detect", folder, "--json")
    lines = map(json.loads, printed.splitlines())
    expect("Which frames alert", {Path(line["file"]).name: line["alert"] for line in lines}, files)
    yield Row("720p stills", "frames", timing)


def video(rig: Rig) -> Iterator[Row]:
    seconds, path = rig.size(6), rig.new_folder() / "clip.mp4"
    path.write_bytes(clips.clip(seconds))
    path.with_suffix(".srt").write_bytes(clips.subtitles(seconds, FIRE))
    with once(seconds) as timing:
        printed = rig.site.run("detect", path, "--json")
    lines = [json.loads(line) for line in printed.splitlines()]
    expect("The seconds looked at", {int(line["time_s"]) for line in lines}, set(range(seconds)))
    expect("The seconds that alert", {int(line["time_s"]) for line in lines if line["alert"]}, {seconds - 1})
    places = [found["location"] for line in lines for found in line["detections"] if found["location"]["lat"]]
    expect("The fire is placed", any(distance_m(at["lat"], at["lon"], *FIRE) < FIRE_RADIUS_M for at in places))
    yield Row("1080p30 with its SRT", "seconds", timing)
