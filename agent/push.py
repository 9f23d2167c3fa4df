"""Puts sources, spool and senders together for one run of `emberwatch push`."""

import asyncio
import hashlib
import json
import signal
import sqlite3
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from agent.account import print_account, print_json
from agent.card import Labels, Manifest
from agent.card_import import CardImport
from agent.errors import PushError, UnreadableError
from agent.parcel import Parcel
from agent.sender import POLL_S, Sender
from agent.server import Server
from agent.spool import Spool
from agent.telemetry import TelemetrySender
from agent.terminal import say, warn
from agent.watch import Watcher

if TYPE_CHECKING:
    from inference.options import PipelineOptions

INTERRUPTED = 130


@dataclass(frozen=True)
class Orders:
    server: str
    token: str
    spool_dir: Path
    labels: Labels
    paths: tuple[Path, ...] = ()
    watch: bool = False
    stream: str | None = None
    listen: bool = False
    spool_bytes: int = 10**9
    mavlink: str | None = None
    onboard: "PipelineOptions | None" = None
    wait: bool = True
    as_json: bool = False

    @property
    def is_card(self) -> bool:
        return bool(self.paths) and not self.watch


def push(orders: Orders) -> int:
    """The exit status."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a script that starts this with `&` leaves it ignored
    server = Server(orders.server, orders.token)
    # A spool to each source too, so that a card can be pushed while a folder is watched.
    source = [*map(str, orders.paths), orders.watch, orders.stream] if orders.paths or orders.stream else orders.mavlink
    name = hashlib.sha256(json.dumps([server.address, orders.token, source]).encode()).hexdigest()[:20]
    lock = FileLock(orders.spool_dir / f"{name}.lock", blocking=False)
    try:
        orders.spool_dir.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise PushError("Another `emberwatch push` is already sending this to the same server.") from error
    except OSError as error:
        raise PushError(f"The spool cannot be kept in {orders.spool_dir}: {error.strerror}. See --spool.") from error
    try:
        return asyncio.run(Agent(orders, server, Spool(orders.spool_dir / f"{name}.sqlite3")).run())
    except sqlite3.DatabaseError as error:
        raise PushError(f"The spool {orders.spool_dir / name}.sqlite3 failed: {error}.") from error
    except KeyboardInterrupt:
        say("Stopped. The same command sends what is left.")
        return INTERRUPTED if orders.is_card else 0
    finally:
        lock.release()


class Agent:
    """pymavlink and the analyser are imported only by a run that uses them: a small board takes seconds over it."""

    def __init__(self, orders: Orders, server: Server, spool: Spool) -> None:
        self._orders, self._server, self._spool = orders, server, spool
        self._telemetry = TelemetrySender(server, spool)
        self._sender = Sender(server, spool, self._telemetry)
        self._watcher: Watcher | None = None
        self._has_live_link = False

    async def run(self) -> int:
        try:
            sources = self._sources()
            async with asyncio.TaskGroup() as tasks:
                running = [tasks.create_task(source()) for source in sources]
                await self._server.greet()  # sources are already spooling, however long this takes
                if self._has_live_link:
                    running.append(tasks.create_task(self._telemetry.keep_sending()))
                else:
                    await self._telemetry.drain()
                status = await self._send()
                for task in running:
                    task.cancel()
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        finally:
            await self._server.close()
        return status

    def _sources(self) -> list[Callable[[], Coroutine[Any, Any, None]]]:
        orders, spool, onboard = self._orders, self._spool, bool(self._orders.onboard)
        sources: list[Callable[[], Coroutine[Any, Any, None]]] = []
        if orders.mavlink:
            from agent import mavlink

            self._has_live_link = not mavlink.is_log(orders.mavlink)
            if self._has_live_link:
                sources.append(mavlink.MavlinkSource(orders.mavlink, spool).run)
            else:
                mavlink.replay(Path(orders.mavlink), spool)
        if orders.watch:
            self._watcher = Watcher(orders.paths[0], spool, orders.labels, onboard, bool(orders.mavlink))
            sources.append(self._watcher.run)
        if orders.stream:
            from agent.stream import StreamSource

            stream = StreamSource(orders.stream, orders.listen, spool, orders.labels, onboard, orders.spool_bytes)
            sources.append(stream.run)
        if orders.onboard:
            from agent.onboard import Screener

            sources.append(Screener(spool, orders.onboard, orders.labels.mop_up).run)
        return sources

    async def _send(self) -> int:
        orders = self._orders
        if orders.is_card:
            return await self._send_card()
        while orders.watch or orders.stream or self._has_live_link:
            await self._sender.drain(self._tell)
            await asyncio.sleep(POLL_S)
        print(f"Position reports sent: {self._telemetry.sent}")
        return 0

    async def _send_card(self) -> int:
        orders = self._orders
        manifest = await asyncio.to_thread(Manifest.of, orders.paths)
        if not manifest.files:
            causes = "".join(f" {path}: {why}" for path, why in manifest.unlisted.items())
            raise PushError(f"There are no files to send in {', '.join(map(str, orders.paths))}.{causes}")
        card_import = CardImport(self._server, self._spool, self._sender, manifest, bool(orders.onboard))
        summary, rows = await card_import.run(orders.labels, orders.wait)
        if orders.as_json:
            print_json(rows)
        else:
            print_account(summary, rows)
        return int(any(row["outcome"] == "unreadable" for row in rows))

    async def _tell(self, parcel: Parcel, failure: Exception | None) -> None:
        if self._orders.as_json:
            outcome = {"outcome": "unreadable" if failure else "sent", "reason": failure and str(failure)}
            print(json.dumps({"file": parcel.name} | outcome), flush=True)
        elif failure:
            warn(f"Not sent: {parcel.name}: {failure}")
        else:
            say(f"Sent {parcel.name}; {self._spool.waiting()[0] - 1} waiting")
        if isinstance(failure, UnreadableError) and self._watcher and parcel.file:
            self._watcher.forget(parcel.file)
