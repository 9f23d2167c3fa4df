"""Each trial is given a fresh site and the sample data, and returns its figures as a sentence."""

import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil

from benchmarks.load.clients import POLL_S, Caller, Console
from benchmarks.patrol import SIZES, enlarged, patrol_sources
from tests.site import Site

PATROL_PICTURES = 300
IDLE_S = 0.3
SENDERS = 4
CONSOLES, FLEET_S = 50, 60
MEMORY_FRAMES, MEMORY_STEP = 20_000, 1000


def idle(site: Site, data: Path) -> str:
    """From the end of an upload of a fire to its event."""
    fires = [path for name in ("aerial-fire", "drone-smoke") for path in sorted(data.glob(f"field/fire/{name}_*"))]
    drone, sent_at = Caller(site, site.drone), {}
    pictures = _at_1080p(site, fires)
    with _consoles(site, [site.operator]) as consoles:
        for place, path in enumerate(pictures):
            time.sleep(IDLE_S)
            upload_id, sent_at[upload_id] = drone.upload(path.read_bytes(), place)
    return _delays(site, sent_at, consoles)


def sustained(site: Site, data: Path) -> str:
    """Uploads as fast as they are taken, until the last is stored, against `detect` once it has started."""
    pictures = _at_1080p(site, patrol_sources(data, PATROL_PICTURES))
    tokens = [site.add_drone(f"Drone {number}") for number in range(SENDERS)]
    command = [*site.command, "detect", "--json", pictures[0].parent]
    with subprocess.Popen(command, env=site.environment | {"PYTHONUNBUFFERED": "1"}, stdout=subprocess.PIPE) as detect:
        printed_at = [time.perf_counter() for _ in detect.stdout or ()][PATROL_PICTURES // 10 :]
    bare = (len(printed_at) - 1) / (printed_at[-1] - printed_at[0])
    began, spent = time.perf_counter(), _cpu_s(site)
    _analyse(site, tokens, pictures, range(PATROL_PICTURES))
    served = PATROL_PICTURES / (time.perf_counter() - began)
    assert _nothing_failed(site)
    each = ", ".join(f"{name} {1000 * (now - spent[name]) / PATROL_PICTURES:.1f}" for name, now in _cpu_s(site).items())
    return f"{served:.1f} frames a second, against {bare:.1f} by detect: {served / bare:.2f}x. CPU-ms a frame: {each}"


def fleet(site: Site, data: Path, size: int) -> str:
    """Each drone sends a frame a second, and each console belongs to a different operator."""
    pictures = [path.read_bytes() for path in _at_1080p(site, patrol_sources(data, PATROL_PICTURES))]
    with ThreadPoolExecutor(2) as enrolling:
        drones = list(enrolling.map(site.add_drone, (f"Drone {number}" for number in range(size))))
        users = list(enrolling.map(lambda number: site.add_user(f"duty{number}", "operator")[0], range(CONSOLES)))
    sent_at: dict[str, float] = {}
    depths, watcher = [], Caller(site, users[0])

    def fly(number: int) -> None:
        drone = Caller(site, drones[number])
        for second in range(FLEET_S):
            due_at, place = began + second + number / size, second * size + number
            time.sleep(max(due_at - time.perf_counter(), 0))
            sent_at[drone.upload(pictures[place % len(pictures)], place)[0]] = due_at  # so that a late sender counts

    with _consoles(site, users) as consoles, ThreadPoolExecutor(size) as threads:
        began = time.perf_counter()
        flights = threads.map(fly, range(size))
        while time.perf_counter() < began + FLEET_S:
            depths.append(watcher.waiting())
            time.sleep(1)
        list(flights)
        flown_s = time.perf_counter() - began
        _drain(site)
    first, last = np.mean(depths[:10]), np.mean(depths[-10:])
    return (
        f"{len(sent_at) / flown_s:.1f} frames a second; {_delays(site, sent_at, consoles)}; "
        f"waiting: {first:.1f} in the first ten seconds, {last:.1f} in the last, at most {max(depths)}"
    )


def memory(site: Site, data: Path) -> str:
    pictures = _at_1080p(site, patrol_sources(data, PATROL_PICTURES))
    tokens = [site.add_drone(f"Drone {number}") for number in range(SENDERS)]
    readings = []
    for start in range(0, MEMORY_FRAMES, MEMORY_STEP):
        _analyse(site, tokens, pictures, range(start, start + MEMORY_STEP))
        readings.append({name: _megabytes(processes) for name, processes in _parts(site).items()})
        print(start + MEMORY_STEP, readings[-1], file=sys.stderr, flush=True)
    assert _nothing_failed(site)
    return "; ".join(f"{name} {', '.join(str(each[name]) for each in readings)} MB" for name in readings[0])


def _at_1080p(site: Site, sources: Sequence[Path]) -> list[Path]:
    return enlarged(sources, SIZES["1080p"], site.folder / "pictures")


def _analyse(site: Site, tokens: Sequence[str], pictures: Sequence[Path], places: range) -> None:
    def send(number: int) -> None:
        drone = Caller(site, tokens[number])
        for place in places[number :: len(tokens)]:
            drone.upload(pictures[place % len(pictures)].read_bytes(), place)

    with ThreadPoolExecutor(len(tokens)) as threads:
        list(threads.map(send, range(len(tokens))))
    _drain(site)


def _drain(site: Site) -> None:
    watcher = Caller(site, site.operator)
    while waiting := watcher.waiting():
        time.sleep(min(0.02 + waiting / 200, 1))


def _nothing_failed(site: Site) -> bool:
    return not site.get("snapshot")["failures"]


@contextmanager
def _consoles(site: Site, tokens: Sequence[str]) -> Iterator[list[Console]]:
    closing = threading.Event()
    consoles = [Console(site, token, closing) for token in tokens]
    with ThreadPoolExecutor(2 * len(consoles)) as threads:
        running = []
        try:
            for console in consoles:
                running += [threads.submit(console.listen), threads.submit(console.poll)]
                time.sleep(POLL_S / len(consoles))
            yield consoles
            time.sleep(POLL_S)
        finally:
            closing.set()
        for each in running:
            each.result()


def _delays(site: Site, sent_at: dict[str, float], consoles: Sequence[Console]) -> str:
    alerts = consoles[0].heard_at.keys()
    assert _nothing_failed(site)
    assert len(alerts) == site.get("incidents")["count"]
    assert all(console.heard_at.keys() == alerts for console in consoles), "a console missed an alert"
    delays = [1000 * (at - sent_at[upload]) for console in consoles for upload, at in console.heard_at.items()]
    median, p99 = np.percentile(delays, [50, 99])
    return f"{len(alerts)} alerts, median {median:.0f} ms, p99 {p99:.0f} ms, worst {max(delays):.0f} ms"


def _parts(site: Site) -> dict[str, list[psutil.Process]]:
    return {"web": [site.child("web")], "worker": [site.child("worker")], "analysers": site.analysers()}


def _cpu_s(site: Site) -> dict[str, float]:
    return {name: sum(sum(each.cpu_times()[:2]) for each in processes) for name, processes in _parts(site).items()}


def _megabytes(processes: Sequence[psutil.Process]) -> int:
    """Proportional set size, so that libraries which they share count once."""
    return round(sum(each.memory_full_info().pss for each in processes) / 1e6)
