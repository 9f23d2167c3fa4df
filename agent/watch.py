"""Spools each file in a folder once it is whole, and again if it changes."""

import asyncio
import time
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from typing import Any

from agent.card import Labels
from agent.errors import UnreadableError
from agent.files import File, as_text, files_under, sidecar_of
from agent.kinds import Kind, kind_of, looks_complete
from agent.parcel import Parcel, Rank
from agent.spool import Spool
from agent.terminal import say, warn
from inference.media.errors import UnreadableMedia
from inference.media.header import open_header
from inference.media.names import VIDEO_SUFFIXES

SCAN_S = 0.25
# How long a file must have stayed the same.
STILL_QUIET_S = 0.5
VIDEO_QUIET_S = 3
LONE_VIDEO_QUIET_S = 10  # some cameras write the SRT only when the clip is closed
ABANDONED_S = 300  # a picture that never gets its end goes as it is, so that the server lists it as damaged
SCAN_BUDGET_S = 0.25  # for reading old files, so that a full card does not delay the next look for new ones


class Watcher:
    def __init__(self, folder: Path, spool: Spool, labels: Labels, onboard: bool, has_telemetry: bool) -> None:
        self._folder, self._spool, self._labels = folder, spool, labels
        self._onboard, self._has_telemetry = onboard, has_telemetry
        self._spooled = spool.seen()
        self._at_start: set[File] | None = None
        self._unchanged_since: dict[tuple[File, str], float] = {}
        self._unfinished: set[File] = set()
        self._warnings: set[tuple[Path, str]] = set()

    async def run(self) -> None:
        while True:
            started = time.monotonic()
            await asyncio.to_thread(self.scan, started)
            await asyncio.sleep(max(SCAN_S, time.monotonic() - started))  # a huge folder may not take a whole core

    def scan(self, now: float) -> None:
        files = [file for file in files_under(self._folder, self._warn_once) if not self._is_hidden(file.path)]
        if self._at_start is None:
            self._at_start = set(files)
            say(f"Watching {self._folder}. Ctrl-C stops.")
        at_start = self._at_start
        versions = {file: _version(file) for file in files}
        changed = {file: version for file, version in versions.items() if self._spooled.get(file.path) != version}
        earlier = self._unchanged_since
        self._unchanged_since = {change: earlier.get(change, now) for change in changed.items()}

        parcels, seen = [], {}
        new_first = sorted(changed, key=lambda file: (file in at_start, -file.modified_ns))
        deadline = time.monotonic() + SCAN_BUDGET_S
        for file in new_first:
            if file in at_start and time.monotonic() > deadline:
                break
            try:
                kind = self._kind_if_ready(file, now - self._unchanged_since[file, changed[file]])
                if kind in (Kind.STILL, Kind.VIDEO):
                    parcels.append(self._parcel(file, kind, file in at_start))
                elif kind == Kind.OTHER:
                    self._warn_once(file.path, "Skipped: it is not a picture or a video.")
                if kind:
                    seen[file.path] = changed[file]
            except UnreadableError as error:
                self._warn_once(file.path, str(error))
        if seen:
            self._spool.add(parcels, seen)
            self._spooled |= seen

    def forget(self, file: File) -> None:
        """For a file that could not be read when its turn came, so that it is spooled again once it can."""
        self._spool.add([], {file.path: ""})
        self._spooled.pop(file.path, None)

    def _kind_if_ready(self, file: File, quiet_s: float) -> Kind | None:
        if quiet_s < (ABANDONED_S if file in self._unfinished else STILL_QUIET_S):
            return None
        kind = kind_of(file)
        if kind == Kind.VIDEO:
            file.check()
            needed_s = VIDEO_QUIET_S if sidecar_of(file.path) else LONE_VIDEO_QUIET_S
            return kind if quiet_s >= (needed_s if file.size else ABANDONED_S) else None
        if kind == Kind.STILL and quiet_s < ABANDONED_S and not looks_complete(file.read()):
            self._unfinished.add(file)
            return None
        return kind

    def _parcel(self, file: File, kind: Kind, is_old: bool) -> Parcel:
        is_video = kind == Kind.VIDEO
        fields = self._labels.as_fields()
        if self._has_telemetry and not is_video:
            fields |= _time_for_telemetry(file)
        rank = Rank.BACKLOG if is_old or is_video else Rank.NEW
        name, to_screen = self._name_of(file.path), self._onboard and not is_video
        return Parcel(name, file, file.size, rank, -file.modified, file.modified, fields, is_video, to_screen)

    def _is_hidden(self, path: Path) -> bool:
        return any(part.startswith(".") for part in path.parts[len(self._folder.parts) :])

    def _name_of(self, path: Path) -> str:
        return as_text(path.relative_to(self._folder).as_posix())

    def _warn_once(self, path: Path, why: str) -> None:
        if (path, why) not in self._warnings and not self._is_hidden(path):
            self._warnings.add((path, why))
            warn(f"{path}: {why}")


def _version(file: File) -> str:
    """A video has changed when its SRT has."""
    sidecar = sidecar_of(file.path) if file.path.suffix.lower() in VIDEO_SUFFIXES else None
    return " ".join(f"{part.size} {part.modified_ns}" for part in (file, sidecar) if part)


def _time_for_telemetry(file: File) -> dict[str, Any]:
    """A camera with no position of its own gets one by time, and this machine's clock stamps both."""
    from inference.media.metadata import read_metadata

    try:
        metadata = read_metadata(open_header(BytesIO(file.read())))
    except UnreadableMedia:
        return {}
    if metadata.pose:
        return {}
    return {"captured_at": (metadata.captured_at or datetime.fromtimestamp(file.modified, UTC)).isoformat()}
