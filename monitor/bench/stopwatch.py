"""Wall time, and the CPU time of the product's processes. That of this one, which plays the user, is left out."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple

import psutil


@dataclass
class Timing:
    size: int
    wall_s: float = 0
    cpu_s: float = 0
    p95_s: float | None = None
    """Only for what was repeated. `wall_s` is then the median, and `cpu_s` the mean."""


class Row(NamedTuple):
    name: str
    unit: str
    """Of the timing's size."""
    timing: Timing
    is_size_work: bool = True
    """False where the size is of what is stored, and the work asked for stays the same."""


@contextmanager
def once(size: int) -> Iterator[Timing]:
    timing, cpu_s, began = Timing(size), _cpu_of_descendants_s(), time.perf_counter()
    yield timing
    timing.wall_s = time.perf_counter() - began
    timing.cpu_s = _cpu_of_descendants_s() - cpu_s


def repeated(size: int, ask: Callable[[], object], server: psutil.Process, enough_cpu_s: float) -> Timing:
    """CPU time is counted in ticks of 10 ms, so what is quick has to be done many times."""
    walls_s: list[float] = []
    cpu_before_s, cpu_s = _cpu_s(server), 0.0
    while cpu_s < enough_cpu_s or len(walls_s) < 2:
        began = time.perf_counter()
        ask()
        walls_s.append(time.perf_counter() - began)
        cpu_s = _cpu_s(server) - cpu_before_s
    p95_s = sorted(walls_s)[-(len(walls_s) // 20) - 1]
    return Timing(size, statistics.median(walls_s), cpu_s / len(walls_s), p95_s)


def _cpu_s(process: psutil.Process) -> float:
    """With that of its children that have ended."""
    times = process.cpu_times()
    return times.user + times.system + times.children_user + times.children_system


def _cpu_of_descendants_s() -> float:
    own = psutil.Process().cpu_times()
    total_s = own.children_user + own.children_system
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total_s += _cpu_s(process)
    return total_s
