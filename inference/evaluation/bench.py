"""The edge benchmark: one package on one runtime, from pixels in memory to boxes or a verdict, after an idle spell."""

import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from multiprocessing import get_context
from typing import Any, NamedTuple

import cv2
import numpy as np
import psutil
from pydantic import BaseModel

from inference.boxes import Pixels
from inference.evaluation.power import MeterLog, Rapl
from inference.evaluation.runtimes import RUNTIMES
from inference.evaluation.single_model import says_fire
from inference.options import PipelineOptions
from inference.serving.package import Package

NOT_MEASURED = "not measured"
WARM_UP_FRAMES = 3


class Span(NamedTuple):
    """In Unix seconds, to be found in a meter's log."""

    start: float
    end: float
    rapl_joules: float | None

    def watts(self, meter: MeterLog | None) -> float | None:
        if meter:
            return meter.mean_watts(self.start, self.end)
        return None if self.rapl_joules is None else self.rapl_joules / (self.end - self.start)


class Timing(BaseModel):
    model: str
    runtime: str
    precision: str
    frames: int
    fps: float
    latency_median_ms: float
    latency_p95_ms: float
    cpu_s_per_frame: float
    memory_mb: float
    idle: Span
    busy: Span


def timed(package: Package, runtime: str, pictures: Sequence[Pixels], seconds: float) -> Timing:
    """In a process of its own, so that its memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_timed, package, runtime, pictures, seconds).result()


def with_energy(timings: Sequence[Timing], meter: MeterLog | None) -> list[dict[str, Any]]:
    """Above idle, and for one frame. The energy-delay product is relative to the first row's."""
    rows, first_product = [], None
    for index, timing in enumerate(timings):
        idle, busy = timing.idle.watts(meter), timing.busy.watts(meter)
        watts = joules = product = None
        if idle is not None and busy is not None:
            watts = busy - idle
            joules = watts / timing.fps
            product = joules / timing.fps if watts > 0 else None
        if index == 0:
            first_product = product
        relative = product / first_product if product and first_product else None
        figures = {"power_w": watts, "energy_j_per_frame": joules, "normalised_edp": relative}
        rows.append(timing.model_dump() | {name: NOT_MEASURED if of is None else of for name, of in figures.items()})
    return rows


def _timed(package: Package, runtime: str, pictures: Sequence[Pixels], seconds: float) -> Timing:
    cv2.setNumThreads(1)
    session = RUNTIMES[runtime](package, PipelineOptions())
    for pixels in [*pictures] * WARM_UP_FRAMES:  # each new shape is compiled when it is first seen
        says_fire(session, pixels)

    start, counter = time.time(), Rapl()
    time.sleep(seconds / 2)
    idle = Span(start, time.time(), counter.joules())

    start, counter, cpu_start, ticks = time.time(), Rapl(), time.process_time(), [time.perf_counter()]
    for pixels in cycle(pictures):
        says_fire(session, pixels)
        ticks.append(time.perf_counter())
        if ticks[-1] - ticks[0] >= seconds:
            break
    cpu_s, busy = time.process_time() - cpu_start, Span(start, time.time(), counter.joules())

    latencies_ms = 1000 * np.diff(ticks)
    return Timing(
        model=package.card.version,
        runtime=runtime,
        precision=package.card.precision,
        frames=len(latencies_ms),
        fps=1000 / float(latencies_ms.mean()),
        latency_median_ms=float(np.median(latencies_ms)),
        latency_p95_ms=float(np.percentile(latencies_ms, 95)),
        cpu_s_per_frame=cpu_s / len(latencies_ms),
        memory_mb=psutil.Process().memory_info().rss / 1e6,
        idle=idle,
        busy=busy,
    )
