"""Flying the drones in real time. They take turns, and each reports where it is and sends what it sees."""

import itertools
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.utils import timezone

from inference.geo.earth import Place
from monitor.exercise.imagery import Imagery
from monitor.exercise.link import Link, RefusedPictureError
from monitor.exercise.world.patrol import Position, Route, pose_of

FRAME_EVERY_S = 2.0
ENDURANCE_S = 40 * 60
RESERVE_PERCENT = 35  # never lower, since a flat battery is not what is being practised


@dataclass
class Aircraft:
    index: int
    name: str
    token: str
    awaited: tuple[str, str] | None = None
    """The id and name of the upload whose analysis it is waiting for."""
    last_outcome: str = ""


@dataclass
class Flight:
    link: Link
    origin: Place
    route: Route
    imagery: Imagery
    say: Callable[[str], None]
    _started: float = field(default_factory=time.monotonic)
    _name: str = field(default_factory=lambda: f"Exercise of {timezone.now():%Y-%m-%d %H:%M:%S}")

    def fly(self, tokens: Mapping[str, str], duration_s: float, must_stop: Callable[[], bool]) -> int:
        """Until the time is up, the pictures run out or it must stop. Returns how many pictures were sent."""
        fleet = [Aircraft(index, name, token) for index, (name, token) in enumerate(tokens.items())]
        sent, has_pictures = 0, True
        for aircraft in itertools.cycle(fleet):
            time_s = self._time_s
            if time_s >= duration_s or must_stop() or not (has_pictures or any(each.awaited for each in fleet)):
                break
            position = self.route.position(aircraft.index, time_s)
            self._report(aircraft, position, "flying")
            # One picture in the queue at a time: a slow machine gets fewer frames, not a backlog before real ones.
            if self._has_heard_back(aircraft) and has_pictures:
                has_pictures = self._send(aircraft, position, time_s)
                sent += bool(aircraft.awaited)
            time.sleep(max(time_s + FRAME_EVERY_S / len(fleet) - self._time_s, 0))
        for aircraft in fleet:
            self._report(aircraft, self.route.position(aircraft.index, self._time_s), "landed", height_m=0)
        return sent

    @property
    def _time_s(self) -> float:
        return time.monotonic() - self._started

    def _report(self, aircraft: Aircraft, position: Position, state: str, **changes: float) -> None:
        battery = max(round(96 - 3 * aircraft.index - 100 * self._time_s / ENDURANCE_S), RESERVE_PERCENT)
        telemetry = {**self._pose(position), "heading": position.heading, "battery_percent": battery, "state": state}
        self.link.report(aircraft.token, telemetry | changes)

    def _has_heard_back(self, aircraft: Aircraft) -> bool:
        if aircraft.awaited and (outcome := self.link.outcome(aircraft.token, aircraft.awaited[0])):
            if outcome != aircraft.last_outcome:
                self.say(f"{aircraft.name}, {aircraft.awaited[1]}: {outcome}")
            aircraft.awaited, aircraft.last_outcome = None, outcome
        return not aircraft.awaited

    def _send(self, aircraft: Aircraft, position: Position, time_s: float) -> bool:
        """False when there was nothing left to send."""
        fields = {
            **self._pose(position),
            "home_lat": self.origin.lat,
            "home_lon": self.origin.lon,
            "flight": self._name,
        }
        if picture := self.imagery.take(position.camera, time_s):
            try:
                aircraft.awaited = self.link.upload(aircraft.token, *picture, fields), picture.name
            except RefusedPictureError as error:
                self.say(f"Passed over {picture.name}: {error}")
        return picture is not None

    def _pose(self, position: Position) -> dict[str, Any]:
        return {**pose_of(position.camera, self.origin), "captured_at": timezone.now().isoformat()}
