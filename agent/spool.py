"""What has yet to reach the server. Every change is on disk when its method returns. Any thread may call."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from agent.files import File
from agent.parcel import Parcel, Rank

# How long a frame is kept off the link for its on-board verdict. An analyser that lags must not leave the link idle.
SCREENING_HOLD_S = 30

SCHEMA = """
PRAGMA journal_mode=WAL;
PRAGMA synchronous=FULL;
CREATE TABLE IF NOT EXISTS parcels (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, path BLOB UNIQUE, size INTEGER, modified_ns TEXT, rank INTEGER,
    turn REAL, taken_at REAL, fields TEXT, is_video INTEGER, to_screen INTEGER, attempts INTEGER DEFAULT 0,
    not_before REAL, frame BLOB
);
CREATE INDEX IF NOT EXISTS sending_order ON parcels (rank, turn);
CREATE TABLE IF NOT EXISTS seen (path BLOB PRIMARY KEY, version TEXT);
CREATE TABLE IF NOT EXISTS resumables (key TEXT PRIMARY KEY, url TEXT);
CREATE TABLE IF NOT EXISTS telemetry (at REAL PRIMARY KEY, report TEXT);
UPDATE parcels SET not_before = 0 WHERE not_before > 0;
"""
COLUMNS = "name, path, size, modified_ns, rank, turn, taken_at, fields, is_video, to_screen"


class Spool:
    def __init__(self, path: Path) -> None:
        self._lock = threading.RLock()
        self._database = sqlite3.connect(path, check_same_thread=False)
        self._database.executescript(SCHEMA)
        self.latest_report_at = 0.0

    def add(self, parcels: Iterable[Parcel], seen: Mapping[Path, str] | None = None) -> None:
        """A parcel replaces an earlier one of the same file. `seen` is noted in the same transaction."""
        with self._transaction() as database:
            for parcel in parcels:
                _insert(database, parcel, None)
            versions = [(os.fsencode(path), version) for path, version in (seen or {}).items()]
            database.executemany("REPLACE INTO seen VALUES (?, ?)", versions)

    def add_frame(self, parcel: Parcel, jpeg: bytes) -> None:
        with self._transaction() as database:
            _insert(database, parcel, jpeg)

    def seen(self) -> dict[Path, str]:
        return {Path(os.fsdecode(path)): version for path, version in self._run("SELECT path, version FROM seen")}

    def next_to_send(self) -> Parcel | None:
        return self._first("WHERE not_before <= ? ORDER BY rank, turn", time.monotonic())

    def next_to_screen(self) -> Parcel | None:
        return self._first("WHERE to_screen ORDER BY rank, taken_at DESC, id DESC")

    def read(self, parcel: Parcel) -> bytes | None:
        """None for a frame that has left the spool meanwhile."""
        if parcel.file:
            return parcel.file.read()
        rows = self._run("SELECT frame FROM parcels WHERE id = ?", parcel.id)
        return rows[0][0] if rows else None

    def rank_of(self, parcel: Parcel) -> Rank:
        rows = self._run("SELECT rank FROM parcels WHERE id = ?", parcel.id)
        return Rank(rows[0][0]) if rows else parcel.rank

    def screened(self, parcel: Parcel, rank: Rank) -> None:
        self._run("UPDATE parcels SET rank = ?, to_screen = 0, not_before = 0 WHERE id = ?", rank, parcel.id)

    def postpone(self, parcel: Parcel, delay_s: float) -> None:
        until = time.monotonic() + delay_s
        self._run("UPDATE parcels SET attempts = attempts + 1, not_before = ? WHERE id = ?", until, parcel.id)

    def remove(self, parcel: Parcel) -> None:
        self._run("DELETE FROM parcels WHERE id = ?", parcel.id)

    def clear(self) -> None:
        self._run("DELETE FROM parcels")

    def waiting(self) -> tuple[int, int]:
        """How many parcels, and their bytes."""
        [(count, size)] = self._run("SELECT count(*), total(size) FROM parcels")
        return count, int(size)

    def trim_frames(self, limit_bytes: int) -> list[float]:
        """Drops frames, least urgent and oldest first, and gives their times.

        Alerts stay, as do the newest frame and those still held for a verdict.
        """
        with self._transaction() as database:
            [(size,)] = database.execute("SELECT total(size) FROM parcels WHERE path IS NULL")
            if size <= limit_bytes:
                return []
            expendable = database.execute(
                "SELECT id, size, taken_at FROM parcels WHERE path IS NULL AND rank > ?"
                " AND NOT (to_screen AND not_before > ?) AND id < (SELECT max(id) FROM parcels)"
                " ORDER BY rank = ?, rank = ?, rank DESC, taken_at",  # a frame with no verdict outlives a clear sample
                (Rank.ALERT, time.monotonic(), Rank.REVIEW, Rank.NEW),
            ).fetchall()
            dropped = []
            for frame_id, frame_size, taken_at in expendable:
                if size <= limit_bytes:
                    break
                database.execute("DELETE FROM parcels WHERE id = ?", (frame_id,))
                size -= frame_size
                dropped.append(taken_at)
            return dropped

    def resumable(self, key: str) -> str | None:
        return next((url for (url,) in self._run("SELECT url FROM resumables WHERE key = ?", key)), None)

    def keep_resumable(self, key: str, url: str) -> None:
        self._run("REPLACE INTO resumables VALUES (?, ?)", key, url)

    def forget_resumable(self, key: str) -> None:
        self._run("DELETE FROM resumables WHERE key = ?", key)

    def add_telemetry(self, reports: Mapping[float, Mapping[str, Any]]) -> None:
        with self._transaction() as database:
            rows = [(at, json.dumps(report)) for at, report in reports.items()]
            database.executemany("REPLACE INTO telemetry VALUES (?, ?)", rows)
        self.latest_report_at = max(reports)

    def telemetry(self, limit: int, between: tuple[float, float] = (0, float("inf"))) -> dict[float, dict[str, Any]]:
        """The newest reports, in the order that they were made."""
        query = "SELECT at, report FROM telemetry WHERE at BETWEEN ? AND ? ORDER BY at DESC LIMIT ?"
        return {at: json.loads(report) for at, report in reversed(self._run(query, *between, limit))}

    def remove_telemetry(self, times: Iterable[float]) -> None:
        with self._transaction() as database:
            database.executemany("DELETE FROM telemetry WHERE at = ?", [(at,) for at in times])

    def _first(self, clauses: str, *values: object) -> Parcel | None:
        rows = self._run(f"SELECT {COLUMNS}, attempts, id FROM parcels {clauses} LIMIT 1", *values)
        if not rows:
            return None
        name, path, size, modified_ns, rank, turn, taken_at, fields, *rest = rows[0]
        file = File(Path(os.fsdecode(path)), size, int(modified_ns)) if path else None
        return Parcel(name, file, size, Rank(rank), turn, taken_at, json.loads(fields), *rest)

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._transaction() as database:
            return database.execute(statement, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._database:
            yield self._database


def _insert(database: sqlite3.Connection, parcel: Parcel, frame: bytes | None) -> None:
    # As text, because a camera with an unset clock can write a time that overflows SQLite's integers.
    path, modified_ns = (os.fsencode(parcel.file.path), str(parcel.file.modified_ns)) if parcel.file else (None, None)
    not_before = time.monotonic() + SCREENING_HOLD_S if parcel.to_screen else 0
    what = (parcel.name, path, parcel.size, modified_ns)
    when = (parcel.rank, parcel.turn, parcel.taken_at)
    how = (json.dumps(parcel.fields), parcel.is_video, parcel.to_screen, not_before, frame)
    database.execute(f"REPLACE INTO parcels ({COLUMNS}, not_before, frame) VALUES (?{', ?' * 11})", what + when + how)
