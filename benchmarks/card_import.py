"""A mixed card, with the agent killed twice and the server once, and live frames timed all the while.

    python -m benchmarks.card_import [FILES]

Exits with 1 unless every file ends as it should, and each was analysed exactly once.
"""

import itertools
import math
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.load.clients import Caller
from benchmarks.patrol import enlarged
from tests.agent.imagery import SUBTITLES, meadow, unique, unique_clip, write
from tests.agent.link import Link
from tests.agent.pilot import Push, stored
from tests.shared import DATA
from tests.site import Site, next_event

FILES_TO_A_CLIP = 200
LIVE_EVERY_S = 0.5
CARD_UPLOADS = "FROM ingest_upload u WHERE u.name LIKE 'DJI%' AND u.kind != 'telemetry'"


def card_files() -> Iterator[tuple[str, bytes, str]]:
    """Each with its name and how it should end."""
    small = sorted(DATA.glob("field/*/*.jpg"), key=lambda path: path.name[::-1])  # which mixes fire with no fire
    large = sorted(path for path in DATA.glob("drone/[st]*/*") if path.suffix.lower() == ".jpg")
    smalls, larges, clip = itertools.cycle(small), itertools.cycle(large), DATA / "field/aerial-smoke.mp4"
    for number in itertools.count():
        stem = f"DCIM/{100 + number // 500}MEDIA/DJI_{number:04}"
        picture = unique(next(larges if number % 10 == 5 else smalls).read_bytes())
        yield f"{stem}.JPG", picture, "analysed"
        if number % 25 == 1:
            yield f"{stem}_copy.JPG", picture, "duplicate"
            yield f"{stem}.THM", picture[:2000], "skipped"
        if number % 100 == 2:
            yield f"{stem}_cut.JPG", unique(picture)[:100], "unreadable"
        if number % FILES_TO_A_CLIP == 3:
            yield f"{stem}_V.SRT", SUBTITLES.replace("100.000", f"{100 + number / 1000:.3f}").encode(), "telemetry"
            yield f"{stem}_V.MP4", unique_clip(clip.read_bytes()), "analysed"


class Trial:
    def __init__(self, site: Site, expected: dict[str, str]) -> None:
        self.site, self.expected = site, expected
        self.live_ms: list[float] = []
        self._fire = enlarged([DATA / "field/fire/aerial-fire_018.jpg"], (1920, 1080), site.folder)[0].read_bytes()

    def run(self) -> dict[str, str]:
        """How each file ended."""
        site = self.site
        with ExitStack() as stack:
            stack.enter_context(site.running())
            link, token = stack.enter_context(Link(site)), site.add_drone("Card")

            def start_agent() -> Push:
                agent = Push(site, site.folder, site.folder / "card", "--json", server=link.url, token=token)
                return stack.enter_context(agent)

            assert site.drone  # enrolled before the import, not during it
            assert site.operator
            for share in (0.2, 0.4):
                agent = start_agent()
                self._kill_when_sent(share, agent, agent.kill)
            agent = start_agent()
            self._kill_when_sent(0.6, agent, site.kill)
            stack.enter_context(site.running())
            site.result(site.upload(meadow()))  # the dead worker's heartbeat can pass for health while models load
            while agent.process.poll() is None:
                self._time_a_live_frame()
            assert agent.files, agent.said
            return {name: row["outcome"].replace("no position", "analysed") for name, row in agent.files.items()}

    def _kill_when_sent(self, share: float, agent: Push, kill: Callable[[], None]) -> None:
        goal = share * Counter(self.expected.values())["analysed"]
        while stored(self.site, f"SELECT count(*) AS n {CARD_UPLOADS}")[0]["n"] < goal:
            assert agent.process.poll() is None, agent.said
            self._time_a_live_frame()
        assert agent.process.poll() is None, "the card is too small to be interrupted"
        kill()

    def _time_a_live_frame(self) -> None:
        """Only while the card has files on the server to compete with."""
        time.sleep(LIVE_EVERY_S)
        if not stored(self.site, f"SELECT 1 {CARD_UPLOADS} AND u.status IN ('queued', 'analysing') LIMIT 1"):
            return
        with self.site.socket() as socket:
            upload_id, sent_at = Caller(self.site, self.site.drone).upload(unique(self._fire), 3 * len(self.live_ms))
            while next_event(socket).get("upload_id") != upload_id:
                pass
            self.live_ms.append(1000 * (time.perf_counter() - sent_at))


def faults(site: Site, expected: dict[str, str], outcomes: dict[str, str]) -> Iterator[str]:
    for name, outcome in expected.items():
        if outcomes.get(name) != outcome:
            yield f"{name} should be {outcome}, and is {outcomes.get(name)}"
    count = "(SELECT count({}) FROM ingest_frame WHERE upload_id = u.id)".format
    columns = f"name, {count('*')} AS frames, {count('DISTINCT coalesce(clip_s, 0)')} AS moments"
    uploads = stored(site, f"SELECT {columns} {CARD_UPLOADS} AND u.status = 'done'")
    copies = Counter(upload["name"] for upload in uploads)
    copies.subtract(Path(name).name for name, outcome in expected.items() if outcome == "analysed")
    yield from (f"{name} was stored {1 + extra} times" for name, extra in copies.items() if extra)
    for upload in uploads:
        if not 0 < upload["frames"] == upload["moments"]:
            yield f"{upload['name']} has {upload['frames']} frames for {upload['moments']} moments"


def main(count: int = 2000) -> int:
    with TemporaryDirectory() as scratch:
        site, expected = Site(scratch), {}
        for name, content, outcome in itertools.islice(card_files(), count):
            write(Path(scratch, "card", name), content)
            expected[name] = outcome
        trial, started = Trial(site, expected), time.perf_counter()
        with redirect_stdout(StringIO()):
            outcomes = trial.run()
        elapsed_s, found = time.perf_counter() - started, list(faults(site, expected, outcomes))
    counts = ", ".join(f"{number} {outcome}" for outcome, number in Counter(outcomes.values()).most_common())
    print(f"{len(outcomes)} files in {elapsed_s:.0f} s, restarts included: {counts}")
    print("\n".join(found) or "Each file was analysed exactly once.")
    if times := sorted(trial.live_ms):
        median, p95 = (times[math.ceil(share * len(times)) - 1] for share in (0.5, 0.95))
        print(f"{len(times)} live frames: median {median:.0f} ms, p95 {p95:.0f} ms, worst {times[-1]:.0f} ms")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
