import json
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from django.core.management import BaseCommand, CommandError
from pydantic import TypeAdapter, ValidationError

from inference.boxes import Pixels
from inference.datasets import DatasetError, LabelledPicture
from inference.evaluation.bench import Timing, timed, with_energy
from inference.evaluation.power import MeterError, MeterLog
from inference.evaluation.runtimes import RUNTIMES, installed_runtimes
from inference.serving.package import Package, PackageError, installed_packages, package_folder
from monitor.lab.management.tables import print_table
from monitor.lab.management.train_extra import require_train_extra

COLUMNS = {
    "model": "Model",
    "runtime": "Runtime",
    "precision": "Precision",
    "fps": "FPS",
    "latency_median_ms": "Median ms",
    "latency_p95_ms": "p95 ms",
    "cpu_s_per_frame": "CPU s a frame",
    "memory_mb": "Memory MB",
    "power_w": "W above idle",
    "energy_j_per_frame": "J a frame",
    "normalised_edp": "Relative EDP",
}


class Command(BaseCommand):
    help = "Times model packages on one core, on each runtime. Power needs RAPL or a meter's log."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("names", nargs="*", metavar="PACKAGE", help="a folder, or a shipped package's name (all shipped)")
        add("--runtime", action="append", choices=RUNTIMES, help="(each that is installed)")
        add("--float32", action="store_true", help="also time each before quantisation; needs the train extra")
        add("--picture", action="append", type=Path, help="what to run on (noise, 1280 x 720)")
        add("--seconds", type=float, default=4, help="for each row, after half as long idle (4)")
        add("--meter", type=Path, metavar="CSV", help="a power meter's log, read when the timing is over")
        add("--timings", type=Path, metavar="JSON", help="what --json printed earlier, to match with --meter now")
        add("--json", action="store_true")

    def handle(self, *args: Any, meter: Path | None, timings: Path | None, **options: Any) -> None:
        try:
            taken = TypeAdapter(list[Timing]).validate_json(timings.read_bytes()) if timings else _time(**options)
        except (PackageError, DatasetError, OSError, ValidationError) as error:
            raise CommandError(error) from error
        try:
            self._show(with_energy(taken, MeterLog.read(meter) if meter else None), options["json"])
        except MeterError as error:
            self._show(with_energy(taken, None), options["json"])
            raise CommandError(error) from error

    def _show(self, rows: list[dict[str, Any]], as_json: bool) -> None:
        if as_json:
            self.stdout.write(json.dumps(rows))
        else:
            print_table([*COLUMNS.values()], ([_cell(row[name]) for name in COLUMNS] for row in rows))


def _time(names: list[str], runtime: list[str] | None, seconds: float, **options: Any) -> list[Timing]:
    if not 0 < seconds <= 3600:
        raise CommandError("--seconds must be above 0, and at most 3600.")
    if not set(runtime or ()) <= set(installed_runtimes()):
        raise CommandError("ONNX Runtime is not installed: pip install onnxruntime")
    packages = [Package.open(package_folder(name)) for name in names] or [*installed_packages(None).values()]
    pictures = [LabelledPicture(path, False, None).pixels() for path in options["picture"] or ()] or [_noise()]
    with TemporaryDirectory() as scratch:
        if options["float32"]:
            packages = _with_float_twins(packages, Path(scratch))
        return [timed(each, name, pictures, seconds) for each in packages for name in runtime or installed_runtimes()]


def _with_float_twins(packages: list[Package], scratch: Path) -> list[Package]:
    require_train_extra()
    from inference.training.export import unquantised
    from inference.training.recipe import RecipeError
    from inference.zoo.weights import WeightsUnavailableError

    try:
        twins = [unquantised(each, scratch / f"{index}.onnx") for index, each in enumerate(packages)]
    except (RecipeError, WeightsUnavailableError) as error:
        raise CommandError(error) from error
    return [each for pair in zip(packages, twins, strict=True) for each in pair]


def _noise() -> Pixels:
    return np.random.default_rng(0).integers(0, 256, (720, 1280, 3), np.uint8)


def _cell(value: str | float) -> str:
    return value if isinstance(value, str) else np.format_float_positional(value, 3, fractional=False, trim="-")
