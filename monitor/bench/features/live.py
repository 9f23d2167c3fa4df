"""Events, from the request that causes them until every console has them."""

import itertools
import json
from collections.abc import Iterator
from contextlib import ExitStack

from inference.geo.earth import Place
from monitor.bench.errors import expect
from monitor.bench.inputs import frames
from monitor.bench.rig import Rig
from monitor.bench.site import PATIENCE_S
from monitor.bench.stopwatch import Row, once
from monitor.exercise.world.patrol import pose_of

EVENTS, FIRE = 30, Place(43.0, -7.0)


def fan_out(rig: Rig) -> Iterator[Row]:
    """Each event carries the whole incident, which has a dozen hotspots."""
    client, count = rig.client, rig.size(10)
    camera, hot = frames.looking_down(0, 0), itertools.product((-42, -14, 14, 42), (-28, 0, 28), [0])
    client.result(client.upload(frames.thermal(camera, hot), **pose_of(camera, FIRE)))
    incident_id, seq = client.get("incidents")["items"][0]["id"], client.get("status")["seq"]
    with ExitStack() as stack:
        with once(count) as connecting:
            sockets = [stack.enter_context(client.socket()) for _ in range(count)]
        with once(count) as sending:
            for number in range(EVENTS):
                client.post(f"incidents/{incident_id}/notes", text=f"Note {number}")
            heard = [[socket.recv(PATIENCE_S) for _ in range(EVENTS)] for socket in sockets]
    for events in heard:
        expect("A console's events", [json.loads(each)["seq"] - seq for each in events], [*range(1, EVENTS + 1)])
    yield Row("Connecting", "consoles", connecting)
    yield Row(f"{EVENTS} events", "consoles", sending)
