import json
import math
import sys
from argparse import ArgumentParser
from collections import Counter
from operator import attrgetter
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from inference.analysis import Analysis
from inference.batch import Batch, Result, Stretch, pictures_under
from inference.geo import Location, Method, Terrain, TerrainError
from inference.media.video.container import timecode
from inference.pipeline import Pipeline
from inference.serving.package import PackageError
from monitor.ingest.configuration import add_pipeline_arguments, clock_zone, command_line_options

UNREADABLE, UNSEEN = "not analysed", "could not see"
STYLES = {"alert": "bold red", "review": "yellow", "clear": "green", UNSEEN: "yellow", UNREADABLE: "magenta"}


class Command(BaseCommand):
    help = "Analyses pictures, videos or folders of them, with no server. Exits with 1 if any could not be read."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument("--json", action="store_true", help="a line of JSON for each picture or sampled frame")
        parser.add_argument("--save", type=Path, metavar="DIR", help="write annotated copies here")
        parser.add_argument("--dem", type=Path, action="append", metavar="FILE", help="a GeoTIFF elevation model")
        add_pipeline_arguments(parser)
        parser.add_argument("--mop-up", action="store_true", help="also list faint heat, for review")

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> None:
        files = pictures_under(paths, leaving_out=options["save"])
        if not files:
            raise CommandError(f"There are no pictures or videos in {', '.join(map(str, paths))}.")
        report = Report()
        try:
            terrain = Terrain(options["dem"]) if options["dem"] else None
            pipeline = Pipeline(command_line_options(options))
            batch = Batch(pipeline, terrain, clock_zone(), options["mop_up"], settings.MAX_STILL_PIXELS)
            quiet = not sys.stderr.isatty() or (options["json"] and sys.stdout.isatty())
            with Progress(console=Console(stderr=True), transient=True, disable=quiet, redirect_stdout=False) as bar:
                task = bar.add_task("Analysing", total=len(files))
                for path, result in batch.run_mixed(files, options["save"]):
                    report.add(path, result)
                    bar.advance(task, result.share if isinstance(result, Stretch) else 1)
                    for line in _json_lines(result) if options["json"] else ():
                        self.stdout.write(json.dumps({"file": str(path), **line}))
        except (TerrainError, PackageError, OSError) as error:
            raise CommandError(error) from error
        if not options["json"]:
            report.show()
        if not report.is_complete:
            sys.exit(1)


class Report:
    """A row for each file. A video's row is that of its worst frame."""

    def __init__(self) -> None:
        self.is_complete = True
        self._table = Table("File", "Verdict", "Score", "Found", "Where", box=None, header_style="bold underline")
        for column in self._table.columns:
            column.overflow = "fold"
        self._outcomes: Counter[str] = Counter()
        self._notes: list[Text] = []
        self._clip = ClipTally()

    def add(self, path: Path, result: Result) -> None:
        if not isinstance(result, Stretch):
            self.is_complete &= not isinstance(result, str)
            self._add_row(path, _outcome(result), _details(result))
            return
        self.is_complete &= not result.problem
        self._clip.add(result)
        if result.end_s == math.inf:
            self._add_row(path, self._clip.outcome(), self._clip.details())
            notes = filter(None, [result.survey.warning, *self._clip.problems])
            self._notes += [Text(f"{path}: {note}", "yellow") for note in notes]
            self._clip = ClipTally()

    def show(self) -> None:
        summary = ", ".join(f"{self._outcomes[outcome]} {outcome}" for outcome in STYLES if self._outcomes[outcome])
        console = Console(width=None if sys.stdout.isatty() else 400)
        for part in (self._table, *self._notes, summary):
            console.print(part)

    def _add_row(self, path: Path, outcome: str, details: list[Text]) -> None:
        self._outcomes[outcome] += 1
        self._table.add_row(Text(str(path)), Text(outcome, STYLES[outcome]), *details)


class ClipTally:
    def __init__(self) -> None:
        self.problems: list[str] = []
        self._frames: Counter[str] = Counter()
        self._first_at_s: dict[str, float] = {}
        self._strongest: dict[str, Analysis] = {}

    def add(self, stretch: Stretch) -> None:
        self.problems += [stretch.problem] if stretch.problem else []
        for at_s, analysis in stretch.moments:
            outcome = _outcome(analysis)
            self._frames[outcome] += 1
            self._first_at_s.setdefault(outcome, at_s)
            self._strongest[outcome] = max(analysis, self._strongest.get(outcome, analysis), key=attrgetter("score"))

    def outcome(self) -> str:
        """A few blurred frames in a turn do not spoil an all-clear. Damage does."""
        if found := next((verdict for verdict in ("alert", "review") if self._frames[verdict]), None):
            return found
        if self.problems or not self._frames:
            return UNREADABLE
        return UNSEEN if self._frames[UNSEEN] > self._frames["clear"] else "clear"

    def details(self) -> list[Text]:
        outcome, total = self.outcome(), self._frames.total()
        if outcome == UNREADABLE:
            return [Text(""), Text(f"nothing in the {total} frames that could be read")]
        score, found, where = _details(self._strongest[outcome])
        if outcome == "clear":
            unseen = f", {UNSEEN} in {self._frames[UNSEEN]}" if self._frames[UNSEEN] else ""
            return [score, Text(f"{total} frames{unseen}")]
        when = f" in {self._frames[outcome]} of {total} frames, from {timecode(self._first_at_s[outcome])}"
        return [score, found + when, where]


def _json_lines(result: Result) -> list[dict[str, Any]]:
    if not isinstance(result, Stretch):
        return [{"error": result} if isinstance(result, str) else result.as_json()]
    warning = {"warning": result.survey.warning} if result.survey.warning else {}
    lines = [{"time_s": round(at_s, 3), **analysis.as_json(), **warning} for at_s, analysis in result.moments]
    return [*lines, {"error": result.problem}] if result.problem else lines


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
