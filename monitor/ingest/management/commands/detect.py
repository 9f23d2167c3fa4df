import json
import sys
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from rich.console import Console
from rich.progress import track
from rich.table import Table
from rich.text import Text

from inference.analysis import Analysis
from inference.batch import Batch, pictures_under
from inference.geo import Location, Method, Terrain, TerrainError
from inference.pipeline import Pipeline
from inference.serving.package import PackageError
from monitor.ingest.configuration import add_pipeline_arguments, clock_zone, command_line_options

UNREADABLE, UNSEEN = "not analysed", "could not see"
STYLES = {"alert": "bold red", "review": "yellow", "clear": "green", UNSEEN: "yellow", UNREADABLE: "magenta"}


class Command(BaseCommand):
    help = "Analyses pictures or folders of them, with no server. Exits with 1 if any could not be read."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument("--json", action="store_true", help="a line of JSON for each picture")
        parser.add_argument("--save", type=Path, metavar="DIR", help="write annotated copies here")
        parser.add_argument("--dem", type=Path, action="append", metavar="FILE", help="a GeoTIFF elevation model")
        add_pipeline_arguments(parser)
        parser.add_argument("--mop-up", action="store_true", help="also list faint heat, for review")

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> None:
        files = pictures_under(paths, leaving_out=options["save"])
        if not files:
            raise CommandError(f"There are no pictures in {', '.join(map(str, paths))}.")
        table = Table("File", "Verdict", "Score", "Found", "Where", box=None, header_style="bold underline")
        for column in table.columns:
            column.overflow = "fold"
        outcomes: Counter[str] = Counter()
        try:
            terrain = Terrain(options["dem"]) if options["dem"] else None
            pipeline = Pipeline(command_line_options(options))
            batch = Batch(pipeline, terrain, clock_zone(), options["mop_up"], settings.MAX_STILL_PIXELS)
            results = batch.run(files, options["save"])
            quiet = not sys.stderr.isatty() or (options["json"] and sys.stdout.isatty())
            bar = Console(stderr=True)
            for path, result in track(results, "Analysing", len(files), console=bar, transient=True, disable=quiet):
                outcomes[_outcome(result)] += 1
                if options["json"]:
                    body = {"error": result} if isinstance(result, str) else result.as_json()
                    self.stdout.write(json.dumps({"file": str(path), **body}))
                else:
                    table.add_row(Text(str(path)), Text(_outcome(result), STYLES[_outcome(result)]), *_details(result))
        except (TerrainError, PackageError, OSError) as error:
            raise CommandError(error) from error
        if not options["json"]:
            summary = ", ".join(f"{outcomes[outcome]} {outcome}" for outcome in STYLES if outcomes[outcome])
            Console(width=None if sys.stdout.isatty() else 400).print(table, summary)
        if outcomes[UNREADABLE]:
            sys.exit(1)


def _outcome(result: Analysis | str) -> str:
    if isinstance(result, str):
        return UNREADABLE
    return UNSEEN if result.unseen and not result.detections else result.verdict


def _details(result: Analysis | str) -> list[Text]:
    if isinstance(result, str):
        return [Text(""), Text(result)]
    counts = Counter(detection.label for detection in result.detections)
    found = ", ".join(label if count == 1 else f"{label} x{count}" for label, count in counts.items())
    where = _where(result.detections[0].location) if result.detections else ""
    return [Text(f"{result.score:.2f}"), Text(found or result.unseen or ""), Text(where)]


def _where(location: Location | None) -> str:
    if not location:
        return "no position"
    origin = f"{location.origin_lat:.5f}, {location.origin_lon:.5f}"
    if location.method == Method.BEARING:
        return f"bearing {location.bearing_deg:.0f}° from {origin}"
    if location.method == Method.DRONE:
        return f"drone at {origin}"
    return f"{location.lat:.5f}, {location.lon:.5f} ± {location.error_m:.0f} m"
