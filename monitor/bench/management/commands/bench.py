import json
import signal
from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from django.core.management import BaseCommand, CommandError
from rich.console import Console

from monitor.bench.errors import NoSiteError
from monitor.bench.features import FEATURES
from monitor.bench.running import Comparison, run
from monitor.lab.management.tables import print_table

SMALLEST_SCALE, LARGEST_SCALE = 0.1, 10
HEADINGS = ("Feature", "What", "Sizes", "Small ms", "CPU ms", "Large ms", "CPU ms", "Growth")
CAPTION = (
    "Growth is the CPU time of a unit of work, large over small: above 1, cost grows faster than the work. "
    'Where a size is "stored", it counts incidents, each with 100 frames, and the work stays the same.'
)


class Command(BaseCommand):
    help = (
        "Times each feature on a throwaway site, small and ten times larger. Your own data is not touched. "
        "Exits with 1 if any answer was wrong."
    )
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(FEATURES)} (all)")
        parser.add_argument(
            "--scale", type=float, default=1, help="multiplies both sizes; 10 stores 10,000 incidents in about 3 GB (1)"
        )
        parser.add_argument("--json", action="store_true", help="in seconds, and with the p95 of what is repeated")

    def handle(self, *args: Any, names: list[str], scale: float, **options: Any) -> None:
        if unknown := [name for name in names if name not in FEATURES]:
            raise CommandError(
                f"{unknown[0]} is not one of {', '.join(FEATURES)}. `emberwatch bench_models` times model packages."
            )
        if not SMALLEST_SCALE <= scale <= LARGEST_SCALE:
            raise CommandError(f"--scale must be from {SMALLEST_SCALE} to {LARGEST_SCALE}.")
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.default_int_handler)  # so that the site is stopped and removed
        try:
            with Console(stderr=True).status("", refresh_per_second=2) as status:
                results = run(names or list(FEATURES), scale, status.update)
        except NoSiteError as error:
            raise CommandError(error) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
        if options["json"]:
            self.stdout.write(json.dumps(asdict(results)))
        elif results.rows:
            print_table(HEADINGS, map(_cells, results.rows), CAPTION)
        for name, reason in results.skipped.items():
            self.stderr.write(f"{name} was not timed. {reason}")
        if results.failed:
            raise CommandError("\n".join(f"{name} failed. {cause}" for name, cause in results.failed.items()))


def _cells(row: Comparison) -> list[object]:
    times = [round(1000 * seconds) for timing in (row.small, row.large) for seconds in (timing.wall_s, timing.cpu_s)]
    sizes = f"{row.small.size:,}; {row.large.size:,} {row.unit}"
    return [row.feature, row.name, sizes, *times, "" if row.growth is None else f"{row.growth:.2f}"]
