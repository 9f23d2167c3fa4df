import json
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from rich.console import Console
from rich.progress import track
from rich.table import Table
from rich.text import Text

from inference.analysis import Verdict
from inference.batch import Batch
from inference.datasets import DatasetError, LabelledPicture, read_dataset
from inference.evaluation.figures import contact_sheet, precision_recall_plot
from inference.evaluation.metrics import Confusion
from inference.evaluation.outcomes import Outcome, accuracy, confusion_of, outcomes_of, rates_by_set
from inference.evaluation.single_model import confusion, measure
from inference.media.frame import Modality
from inference.pipeline import Pipeline
from inference.serving.package import Package, PackageError, package_folder
from inference.serving.session import Session
from monitor.ingest.configuration import add_pipeline_arguments, command_line_options
from monitor.lab.management.tables import print_table


class Command(BaseCommand):
    help = "Measures the served pipeline on a labelled folder: YOLO layout, or `fire` and `no_fire` subfolders."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument("--split", default="", help="such as val or test; by default, everything in the folder")
        either = parser.add_mutually_exclusive_group()
        either.add_argument("--save", type=Path, metavar="DIR", help="write the report, curve and contact sheets here")
        either.add_argument("--alone", metavar="PACKAGE", help="measure one package, in place of the whole pipeline")
        parser.add_argument("--json", action="store_true")
        add_pipeline_arguments(parser)

    def handle(self, *args: Any, folder: Path, split: str, save: Path | None, **options: Any) -> None:
        try:
            pictures = read_dataset(folder, split)
            if options["alone"]:
                self._alone(pictures, options)
                return
            pipeline = Pipeline(command_line_options(options))
            running = outcomes_of(Batch(pipeline), pictures)
            bar, quiet = Console(stderr=True), not sys.stderr.isatty()
            outcomes = list(track(running, "Analysing", len(pictures), console=bar, transient=True, disable=quiet))
            report = {
                "models": [session.card.version for session in pipeline.sessions.values()],
                "sensitivity": pipeline.options.sensitivity,
                "accuracy": accuracy(outcomes).share,
                **_counted(confusion_of(outcomes)),
                "sets": [row.as_json() for row in rates_by_set(outcomes)],
                **_box_figures(pipeline, pictures, outcomes),
            }
            if save:
                _save(save, report, outcomes)
        except (DatasetError, PackageError, OSError) as error:
            raise CommandError(error) from error
        if options["json"]:
            self.stdout.write(json.dumps(report))
        else:
            _print(report, outcomes)

    def _alone(self, pictures: Sequence[LabelledPicture], options: dict[str, Any]) -> None:
        session = Session(Package.open(package_folder(options["alone"])), command_line_options(options))
        boxes = measure(session, pictures) if session.card.task == "detect" else {}
        counted = _counted(confusion(session, pictures))
        if options["json"]:
            self.stdout.write(json.dumps({"models": [session.card.version], **counted, **boxes}))
        else:
            print_table(("Figure", "Value"), (counted["confusion"] | counted["percent"] | boxes).items())


def _counted(matrix: Confusion) -> dict[str, Any]:
    return {"confusion": asdict(matrix), "percent": matrix.percentages()}


def _box_figures(
    pipeline: Pipeline, pictures: Sequence[LabelledPicture], outcomes: Sequence[Outcome]
) -> dict[str, float]:
    if not any(picture.unit_boxes for picture in pictures):
        return {}
    is_thermal = 2 * sum(outcome.analysis.modality == Modality.THERMAL for outcome in outcomes) > len(outcomes)
    return measure(pipeline.sessions["thermal" if is_thermal else "rgb", "detect"], pictures)


def _print(report: dict[str, Any], outcomes: Sequence[Outcome]) -> None:
    table = Table("Set", "Truth", "Pictures", "Alert", "Review", "Clear", caption="Count, share (95% interval)")
    for row in rates_by_set(outcomes):
        rates = [row.verdicts[verdict] for verdict in reversed(Verdict)]
        cells = [f"{rate.hits:4} {rate}" for rate in rates]
        is_total = row.name.startswith("all ")
        truth = "fire" if row.has_fire else "no fire"
        table.add_row(Text(row.name), truth, str(rates[0].count), *cells, style="bold" * is_total, end_section=is_total)
    console = Console(width=None if sys.stdout.isatty() else 140, highlight=False)
    console.print(table, f"Accuracy, with review counted as no alert: {accuracy(outcomes)}")
    console.print(", ".join(f"{name} {value}%" for name, value in report["percent"].items() if name != "accuracy"))
    if "map50" in report:
        classes = ", ".join(f"{name[5:]} {value}" for name, value in report.items() if name.startswith("ap50_"))
        console.print(f"The detector alone, mAP@0.5: {report['map50']} ({classes})")


def _save(folder: Path, report: dict[str, Any], outcomes: Sequence[Outcome]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "report.json").write_text(json.dumps(report, indent=2), "utf-8")
    if any(outcome.picture.has_fire for outcome in outcomes):
        precision_recall_plot(outcomes).save(folder / "precision-recall.png")
    for name, has_fire in (("misses.jpg", True), ("false-alerts.jpg", False)):
        (folder / name).unlink(missing_ok=True)
        if wrong := [each for each in outcomes if each.picture.has_fire == has_fire and not each.is_right]:
            contact_sheet(wrong).save(folder / name)
