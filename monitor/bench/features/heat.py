"""Radiometric frames. Their heat is drawn at known places, so each position can be checked."""

import math
from collections.abc import Iterator

from inference.geo import distance_m
from inference.geo.earth import Place
from monitor.bench.client import Json
from monitor.bench.errors import expect
from monitor.bench.inputs import frames, hills
from monitor.bench.rig import Rig
from monitor.bench.stopwatch import Row, once
from monitor.exercise.world.camera import Camera
from monitor.exercise.world.patrol import pose_of

BURNT = Place(38.0, -7.0)
FRAME_M, STUMP_M = 20, 60
TOLERANCE_M = 6  # seen obliquely, the heat itself is 8 m long
BACK_M, ABOVE_M = 150, 100


def mop_up(rig: Rig) -> Iterator[Row]:
    """One long fire, with more stumps the further it is flown."""
    client, count = rig.client, rig.size(15)
    stumps = [(10.0, float(north), 0.0) for north in range(0, count * FRAME_M, STUMP_M)]
    cameras = [frames.looking_down(0, FRAME_M * step) for step in range(count)]
    shots = [(frames.thermal(camera, stumps), pose_of(camera, BURNT)) for camera in cameras]
    with once(count) as analysing:
        upload_ids = [client.upload(content, **pose, flight="Mop-up", mode="mop-up") for content, pose in shots]
        client.wait_until_analysed(upload_ids)
    path = f"flights/{client.get('flights')['items'][0]['id']}/mop-up"
    with once(count) as reporting:
        while not (report := client.get(path))["is_complete"]:
            pass
    hotspots = sorted(report["hotspots"], key=lambda hotspot: hotspot["lat"])
    expect("Frames merged, and hotspots", (report["frames_merged"], len(hotspots)), (count, len(stumps)))
    for hotspot, (east, north, _) in zip(hotspots, stumps, strict=True):
        _expect_at(hotspot, BURNT.at(east, north))
    yield Row("640 x 512, radiometric", "frames", analysing)
    yield Row("Their mop-up report, first time", "frames", reporting)


def on_terrain(rig: Rig) -> Iterator[Row]:
    client, count, megacells = rig.client, rig.size(10), rig.size(1)
    model = hills.geotiff(megacells * 10**6)
    with once(megacells) as loading:
        client.submit("/admin/maps/elevationmodel/add/", {}, file=("hills.tif", model))
    reach_m, shots, truths = 300 * math.sqrt(megacells), [], []
    for step in range(count):
        east, north = reach_m * math.cos(math.tau * step / count), reach_m * math.sin(math.tau * step / count)
        up = float(hills.height_m(east, north))
        camera = Camera(east, north - BACK_M, up + ABOVE_M, yaw=0, pitch=-35)
        pose = pose_of(camera, hills.MIDDLE)
        pose["alt_m"] = pose.pop("height_m")
        shots.append((frames.thermal(camera, [(east, north, up)]), pose))
        truths.append(hills.MIDDLE.at(east, north))
    with once(count) as placing:
        client.wait_until_analysed(upload_ids := [client.upload(content, **pose) for content, pose in shots])
    for upload_id, truth in zip(upload_ids, truths, strict=True):
        locations = [found["location"] for found in client.frame(upload_id)["detections"]]
        expect("How the heat was placed", [location["method"] for location in locations], ["terrain"])
        _expect_at(locations[0], truth)
    yield Row("Adding an elevation model", "megacells", loading)
    yield Row("Oblique thermal frames on it", "frames", placing)


def _expect_at(found: Json, truth: Place) -> None:
    off_m = distance_m(found["lat"], found["lon"], *truth)
    expect(f"A position that is {off_m:.1f} m off is within {TOLERANCE_M} m", off_m <= TOLERANCE_M)
