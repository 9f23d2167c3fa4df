"""Time to the alert on a 256 kbit/s link, with fire in the last of the queued 1080p frames.

    python -m benchmarks.slow_link [FRAMES]

The clock starts when the command does, so `--onboard` pays for loading its models. It looks at the newest frame first,
so it is also timed with the fire in the oldest, which is its worst case.
"""

import os
import sys
import time
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.patrol import SIZES, enlarged
from tests.agent.imagery import unique, write
from tests.agent.link import Link
from tests.agent.pilot import Push
from tests.shared import DATA
from tests.site import Site, next_event

BITS_PER_S = 256_000
FIRE = DATA / "field/fire/aerial-fire_018.jpg"


def seconds_to_alert(frames: list[bytes], fire_index: int, *options: str) -> float:
    """On a server of its own, so that no earlier run's incident can absorb the alert."""
    with TemporaryDirectory() as scratch, redirect_stdout(StringIO()), Site(scratch).running() as site:
        card, now = Path(scratch, "card"), time.time()
        for index, frame in enumerate(frames):
            taken_at = now - 2 * (len(frames) - index)
            os.utime(write(card / f"{index:04}.jpg", unique(frame)), (taken_at, taken_at))
        token = site.drone
        with Link(site, BITS_PER_S) as link, site.socket() as socket:
            started = time.perf_counter()
            with Push(site, scratch, card, *options, server=link.url, token=token):
                while True:
                    event = next_event(socket, patience_s=3600)
                    elapsed_s = time.perf_counter() - started
                    is_incident = event["type"].startswith("incident.")
                    if is_incident and site.get(f"uploads/{event['upload_id']}")["name"] == f"{fire_index:04}.jpg":
                        return elapsed_s


def main(count: int = 50) -> None:
    sources = [*sorted(DATA.glob("field/no_fire/aerial-clear_*"))[: count - 1], FIRE]
    with TemporaryDirectory() as scratch:
        *clear, fire = (path.read_bytes() for path in enlarged(sources, SIZES["1080p"], Path(scratch)))
    last = len(clear)
    print(f"{last + 1} frames, {sum(map(len, [*clear, fire])) / 1e6:.1f} MB; the fire's is {len(fire) / 1e3:.0f} kB")
    in_order_s = seconds_to_alert([*clear, fire], last)
    print(f"In order: {in_order_s:.1f} s")
    onboard_s = seconds_to_alert([*clear, fire], last, "--onboard")
    print(f"--onboard: {onboard_s:.1f} s, {in_order_s / onboard_s:.1f} times sooner")
    print(f"--onboard, with the fire in the oldest frame: {seconds_to_alert([fire, *clear], 0, '--onboard'):.1f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
