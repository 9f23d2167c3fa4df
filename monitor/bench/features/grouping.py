"""The same few frames and clicks, with more and more history behind them."""

from collections.abc import Iterator

from monitor.bench.errors import expect
from monitor.bench.inputs import frames
from monitor.bench.inputs.season import ORIGIN, work_on
from monitor.bench.rig import Rig
from monitor.bench.stopwatch import Row, Timing, once
from monitor.exercise.world.patrol import pose_of

FIRES, APART_M = 20, 1000


def with_history(rig: Rig) -> Iterator[Row]:
    client, season = rig.client, rig.season
    opening = _report_heat(rig, [-APART_M * (1 + number) for number in range(FIRES)])
    listed = client.get("incidents", limit=FIRES)
    expect("Incidents opened", listed["count"] - season.incidents, FIRES)
    yield Row(f"{FIRES} frames of new fires", "stored", opening, is_size_work=False)

    with once(season.incidents) as working:
        statuses = {work_on(client, incident)["status"] for incident in listed["items"]}
    expect("Their status", statuses, {"closed"})
    yield Row("Claiming, judging and closing them", "stored", working, is_size_work=False)

    before, joining = season.largest_incident, _report_heat(rig, [0] * FIRES)
    after = client.get(f"incidents/{before['id']}")
    expect("Sightings that joined it", after["sighting_count"] - before["sighting_count"], FIRES)
    yield Row(f"{FIRES} frames of the largest fire", "stored", joining, is_size_work=False)


def _report_heat(rig: Rig, easts: list[int]) -> Timing:
    cameras = [frames.looking_down(east, 0) for east in easts]
    shots = [(frames.thermal(camera, [(camera.east + 4, 0, 0)]), pose_of(camera, ORIGIN)) for camera in cameras]
    with once(rig.season.incidents) as timing:
        rig.client.wait_until_analysed([rig.client.upload(content, **pose) for content, pose in shots])
    return timing
