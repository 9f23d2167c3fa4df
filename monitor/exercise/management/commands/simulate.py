import math
import signal
from argparse import ArgumentParser, ArgumentTypeError
from contextlib import closing
from pathlib import Path
from typing import Any

import cv2
from django.core.management import CommandError

from inference.geo.earth import Place
from inference.media.metadata.overrides import as_fix
from monitor.exercise import lock
from monitor.exercise.drones import enrolled
from monitor.exercise.errors import AlreadyRunningError, ExerciseError
from monitor.exercise.flight import Flight
from monitor.exercise.imagery import Folder, Generated
from monitor.exercise.launch import AIRBORNE
from monitor.exercise.link import Link
from monitor.exercise.removal import remove_exercises
from monitor.exercise.world.patrol import Circuit, Patrol
from monitor.system.address import recorded_address
from monitor.system.database import DatabaseCommand
from monitor.system.supervisor import stop_with_supervisor

PINE_COUNTRY = Place(39.93, -8.05)  # central Portugal
DRONES, MOST_DRONES, MINUTES = 3, 8, 3
NO_SERVER = "No `emberwatch up` is running on this data folder. Start one, or give its address with --server."


class Command(DatabaseCommand):
    help = "Flies simulated drones that find a generated fire, or that send a folder's pictures, as an exercise."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", nargs="?", type=Path, help="fly these pictures instead, in name order")
        parser.add_argument("--server", metavar="URL", help="by default, that of the running `emberwatch up`")
        parser.add_argument(
            "--at", type=_place, default=PINE_COUNTRY, metavar="LAT,LON", help="south: --at=-33.7,150.3"
        )
        parser.add_argument("--drones", type=int, choices=range(1, MOST_DRONES + 1), help=f"{DRONES}; 1 for a folder")
        parser.add_argument("--minutes", type=_minutes, help=f"{MINUTES}; for a folder, until its last picture")
        parser.add_argument("--seed", type=_seed, default=1, help="for other country and another wind")
        parser.add_argument("--remove", action="store_true", help="stop it, and remove all that exercises have made")

    def handle(self, *args: Any, remove: bool, **options: Any) -> None:
        try:
            if remove:
                counts = ", ".join(f"{kind}: {count}" for kind, count in remove_exercises().items())
                self._say(f"Removed all that exercises had made ({counts}).")
            else:
                with lock.running():
                    self._fly(**options)
        except ExerciseError as error:
            status = error.EXIT_STATUS if isinstance(error, AlreadyRunningError) else 1
            raise CommandError(error, returncode=status) from error

    def _fly(
        self,
        folder: Path | None,
        server: str | None,
        at: Place,
        drones: int | None,
        minutes: float | None,
        **options: Any,
    ) -> None:
        if not (server := server or recorded_address()):
            raise ExerciseError(NO_SERVER)
        signals: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda received, _: signals.append(received))
        stop_with_supervisor()
        cv2.setNumThreads(1)  # the other cores are for analysis

        with closing(Link(server)) as link:
            link.check()
            if folder:
                drones, minutes = drones or 1, minutes or math.inf
                flight = Flight(link, at, Circuit(drones), Folder(folder, self._say), self._say)
            else:
                drones, minutes = drones or DRONES, minutes or MINUTES
                flight = Flight(link, at, Patrol(drones), Generated(options["seed"]), self._say)
            with enrolled(drones) as tokens:
                self._say(f"{AIRBORNE} around {at.lat:.5f}, {at.lon:.5f}. Watch at {link.server}/; Ctrl-C lands.")
                sent = flight.fly(tokens, 60 * minutes, lambda: bool(signals) or lock.is_asked_to_stop())
        self._say(f"Landed. Pictures sent: {sent}. `emberwatch simulate --remove` removes the exercise.")

    def _say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()


def _place(text: str) -> Place:
    try:
        lat, lon = map(float, text.split(","))
    except ValueError:
        lat = lon = math.nan
    if math.isnan(lat + lon) or not as_fix(lat, lon):
        raise ArgumentTypeError(f"{text} is not a position. Give degrees, such as 39.93,-8.05; 0,0 means no fix")
    return Place(lat, lon)


def _minutes(text: str) -> float:
    try:
        if float(text) > 0:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text} is not a number above 0")


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text} is not a whole number of 0 or more")
    return int(text)
