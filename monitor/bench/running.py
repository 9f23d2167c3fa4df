"""Runs features at both sizes, each size on a site of its own, and sets the two timings side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import httpx
from av import FFmpegError
from django.core.management import CommandError
from websockets import WebSocketException

from monitor.bench.errors import BenchError
from monitor.bench.features import FEATURES
from monitor.bench.rig import Rig
from monitor.bench.stopwatch import Row, Timing


@dataclass(frozen=True)
class Comparison:
    feature: str
    name: str
    unit: str
    small: Timing
    large: Timing
    growth: float | None
    """CPU time for a unit of work, large over small. None where the small one was too quick to measure."""

    @classmethod
    def of(cls, feature: str, small: Row, large: Row) -> "Comparison":
        more_work = large.timing.size / small.timing.size if small.is_size_work else 1
        growth = large.timing.cpu_s / small.timing.cpu_s / more_work if small.timing.cpu_s > 0 else None
        return cls(feature, small.name, small.unit, small.timing, large.timing, growth)


@dataclass
class Results:
    rows: list[Comparison] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)


def run(names: Sequence[str], scale: float, announce: Callable[[str], None]) -> Results:
    results, small = Results(), dict[str, list[Row]]()
    for is_large in (False, True):
        with Rig(scale, is_large) as rig:
            for name in (name for name in FEATURES if name in (small if is_large else names)):
                announce(f"{name}, {'large' if is_large else 'small'}")
                try:
                    rows = list(FEATURES[name](rig))
                except CommandError as lacking:
                    results.skipped[name] = str(lacking)
                except (BenchError, httpx.HTTPError, WebSocketException, FFmpegError, OSError) as error:
                    results.failed[name] = str(error) or repr(error)
                else:
                    if is_large:
                        results.rows += [Comparison.of(name, *pair) for pair in zip(small[name], rows, strict=True)]
                    else:
                        small[name] = rows
    return results
