"""Entries take turns on the same pictures, each in its own process, since each sets its libraries up differently."""

import multiprocessing
import statistics
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

Call = tuple[Any, ...]
"""A function's name, as `module.function` within this package, then its arguments."""

_entry: Any = None


@dataclass(frozen=True)
class Time:
    wall_ms: float
    cpu_ms: float
    flames: int


def race(entries: Mapping[str, Call], warm_up: Path, rounds: Sequence[Path]) -> dict[str, Time]:
    """For each entry, a frame's mean time over all rounds, and how many pictures had a flame."""
    with ExitStack() as stack:
        processes = {name: stack.enter_context(_process()) for name in entries}
        for name, process in processes.items():
            process.submit(_enter, entries[name], warm_up).result()
        laps = [{name: each.submit(_lap, folder).result() for name, each in processes.items()} for folder in rounds]
    return {
        name: Time(
            statistics.mean(lap[name].wall_ms for lap in laps),
            statistics.mean(lap[name].cpu_ms for lap in laps),
            sum(lap[name].flames for lap in laps),
        )
        for name in entries
    }


def elsewhere(call: Call) -> Any:
    with _process() as process:
        return process.submit(_call, call).result()


def _process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def _call(call: Call) -> Any:
    module, function = call[0].split(".")
    return getattr(import_module(f"{__package__}.{module}"), function)(*call[1:])


def _enter(call: Call, warm_up: Path) -> None:
    global _entry
    _entry = _call(call)
    _entry(warm_up)


def _lap(folder: Path) -> Time:
    wall, cpu = time.perf_counter(), time.process_time()
    flames = _entry(folder)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    assert len(flames) == len(list(folder.iterdir()))
    time.sleep(0.2)  # for its threads to stop spinning
    return Time(1000 * wall / len(flames), 1000 * cpu / len(flames), sum(flames))
