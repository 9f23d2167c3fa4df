"""A year's history. A few rows are made as users make them, and `copying` multiplies those."""

from typing import NamedTuple

from inference.geo.earth import Place
from monitor.bench.client import Client, Json
from monitor.bench.inputs import frames
from monitor.bench.site import PYTHON, Site
from monitor.exercise.world.patrol import pose_of

ORIGIN = Place(39.2, -8.4)
FRAMES_TO_AN_INCIDENT = 100


class Season(NamedTuple):
    incidents: int
    still_open: int
    frames: int
    largest_incident: Json
    """It burns at the origin, and has 3% of all sightings."""
    longest_flight_id: int
    """It has a twentieth of all frames."""
    mop_up_flight_id: int


def store_season(site: Site, client: Client, incidents: int, still_open: int) -> Season:
    camera, hot = frames.looking_down(0, 0), [(8.0 * step - 12, 0.0, 0.0) for step in range(4)]
    pose = pose_of(camera, ORIGIN)
    clear = client.result(client.upload(frames.visible(False), **pose))
    client.result(client.upload(frames.thermal(camera, hot), **pose, flight="Night mop-up", mode="mop-up"))
    incident, mop_up = client.get("incidents")["items"][0], client.get("flights")["items"][0]
    work_on(client, incident)
    flown = incidents * FRAMES_TO_AN_INCIDENT
    arguments = clear["frame_id"], incident["id"], incidents, still_open, flown
    longest_flight_id = int(Site(site.folder, PYTHON).run("monitor.bench.inputs.copying", *arguments))
    listed = client.get("incidents", limit=1)
    return Season(listed["count"], still_open, flown, listed["items"][0], longest_flight_id, mop_up["id"])


def work_on(client: Client, incident: Json) -> Json:
    """Claims it, calls it a wildfire, and closes it."""
    path = f"incidents/{incident['id']}"
    claimed = client.post(f"{path}/claim")
    judged = client.post(f"{path}/judge", verdict="wildfire", version=claimed["version"])
    return dict(client.post(f"{path}/close", version=judged["version"]))
