"""How far a card has got: bars on a terminal, and a line now and then in a log."""

import time
from datetime import timedelta
from typing import Self

from rich.filesize import decimal
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from agent.card import Row
from agent.terminal import console, say

LOG_EVERY_S = 15
ANALYSED = ("analysed", "no position")


class CardProgress:
    def __init__(self, total_bytes: int) -> None:
        columns = TextColumn("{task.description}"), BarColumn(), TextColumn("{task.fields[done]}")
        self._bars = Progress(*columns, TimeRemainingColumn(), console=console, disable=not console.is_terminal)
        self._total_bytes = total_bytes
        self._tasks: dict[str, TaskID] = {}
        self._logged_at = time.monotonic()

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if console.is_terminal:
            self._bars.stop()

    def show_sending(self, bytes_left: int) -> None:
        done = self._total_bytes - bytes_left
        self._show("Sending", done, self._total_bytes, f"{decimal(done)} of {decimal(self._total_bytes)}")

    def show_analysis(self, summary: Row) -> None:
        counts = summary["counts"]
        done = sum(counts.get(outcome, 0) for outcome in ANALYSED)
        total = done + counts.get("unsent", 0) + counts.get("waiting", 0)
        self._show("Analysing", done, total, f"{done} of {total} files, alerts: {summary['alerts']}")

    def _show(self, what: str, done: int, total: int, words: str) -> None:
        if what not in self._tasks:  # starting from `done`, so that an earlier run's work is not taken for speed
            self._tasks[what] = self._bars.add_task(what, total=total, completed=done, done=words)
        self._bars.update(self._tasks[what], total=total, completed=done, done=words)
        if not console.is_terminal and time.monotonic() - self._logged_at > LOG_EVERY_S:
            self._logged_at = time.monotonic()
            for task in self._bars.tasks:
                left = f", {timedelta(seconds=task.time_remaining)} left" if task.time_remaining else ""
                say(f"{task.description}: {task.fields['done']}{left}")
