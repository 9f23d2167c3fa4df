"""Spools telemetry from a MAVLink link or log. It only listens: nothing is ever sent to the aircraft."""

import asyncio
import os
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from agent.aircraft import Aircraft
from agent.errors import PushError
from agent.spool import Spool
from agent.terminal import say, warn

RECONNECT_S = 2
SILENCE_S = 10


def is_log(connection: str) -> bool:
    return connection.lower().endswith(".tlog")


def replay(log: Path, spool: Spool) -> None:
    """At once, and with the log's own times, so that it can never be taken for where the aircraft is now."""
    aircraft, reports = Aircraft(), {}
    try:
        with closing(_mavutil().mavlogfile(str(log))) as messages:
            while message := messages.recv_msg():
                if report := aircraft.hear(message, message._timestamp):
                    reports[message._timestamp] = report
    except OSError as error:
        raise PushError(f"{log} cannot be read: {error.strerror}.") from error
    if not reports:
        raise PushError(f"{log} holds no MAVLink positions.")
    spool.add_telemetry(reports)


class MavlinkSource:
    def __init__(self, connection: str, spool: Spool) -> None:
        if Path(connection).is_file():  # pymavlink would take it for a log of another kind, or run it
            raise PushError(f"{connection} is a file, and only a .tlog can be replayed.")
        self._connection, self._spool = connection, spool
        self._aircraft = Aircraft()
        self._status = ""

    async def run(self) -> None:
        while True:
            try:
                with closing(await asyncio.to_thread(self._connect)) as link:
                    await self._listen(link)
            except OSError as error:
                self._tell(f"MAVLink: {self._connection} failed ({error.strerror or error}). Trying again.")
                await asyncio.sleep(RECONNECT_S)

    def _connect(self) -> Any:
        try:
            link = _mavutil().mavlink_connection(self._connection, retries=1)
        except (ValueError, OverflowError) as error:
            raise PushError(f"--mavlink must look like udp:0.0.0.0:14550 or /dev/ttyUSB0,57600 ({error}).") from error
        link.handle_eof = link.handle_disconnect = _hung_up  # pymavlink's own print to stdout, in a tight loop
        return link

    async def _listen(self, link: Any) -> None:
        reported_at = time.monotonic()
        while True:
            if await asyncio.to_thread(self._spool_a_report, link):
                reported_at = time.monotonic()
                self._tell("")
            elif time.monotonic() - reported_at > SILENCE_S:
                raise TimeoutError(f"no position for {SILENCE_S} s")

    def _spool_a_report(self, link: Any) -> bool:
        """Gives up after a second, so that the thread never holds up an exit."""
        deadline = time.monotonic() + 1
        while time.monotonic() < deadline and (message := link.recv_match(blocking=True, timeout=1)):
            if report := self._aircraft.hear(message, now := time.time()):
                self._spool.add_telemetry({now: report})
                return True
        return False

    def _tell(self, trouble: str) -> None:
        status = trouble or "MAVLink: receiving."
        if status != self._status:
            self._status = status
            (warn if trouble else say)(status)


def _hung_up() -> None:
    raise ConnectionError("the other end closed the connection")


def _mavutil() -> Any:
    os.environ.setdefault("MAVLINK20", "1")  # read on import; version 2 also parses version 1
    from pymavlink import mavutil

    return mavutil
