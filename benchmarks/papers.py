"""The papers' central comparisons, cut down to minutes on one core. Prints a line of JSON for each model.

    python -m benchmarks.papers DATA RUNS [--bfloat16] [--only NAME ...]

Each is the paper's recipe with the changes below, trained, exported in float32 and measured as it is served.
"""

import json
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from inference.datasets import read_dataset
from inference.evaluation.single_model import confusion, measure
from inference.options import PipelineOptions
from inference.serving.package import Package
from inference.serving.session import Session
from inference.training.export import export
from inference.training.fit import fit, use_threads
from inference.training.recipe import Recipe, load_recipe
from inference.training.run import Run
from inference.training.selection import pictures_of
from inference.zoo.weights import WeightsUnavailableError

PHOTOGRAPHS = {"picture_wh": (80, 64), "serve_side": 80, "most_pictures": 800, "epochs": 4}
MIXED = {"picture_wh": (96, 96), "serve_side": 96, "most_pictures": 1000, "epochs": 8, "patience": None}
FROZEN = {"backbone_learning_rate": 0, "epochs": 20}
BOXES = {"picture_wh": (160, 160), "serve_side": 160, "pretrained": False, "learning_rate": 0.002}
BOXES |= {"backbone_learning_rate": 0.002}
SOURCE = BOXES | {"sources": ("firesmoke", "forestfire", "forestfog", "dfire"), "epochs": 12}
TARGET = BOXES | {"sources": ("hotfire",), "most_pictures": 282, "epochs": 12}


def recipes(runs: Path) -> list[Recipe]:
    def changed(name: str, changes: dict[str, Any]) -> Recipe:
        return Recipe.model_validate(load_recipe(name).model_dump() | changes)

    tuned = TARGET | {"start_from": str(runs / "packages" / "yolov5n-source")}
    return [
        *(changed(name, PHOTOGRAPHS) for name in ("vgg7", "vgg10", "cnn-svm")),
        *(changed(name, PHOTOGRAPHS | FROZEN) for name in ("vgg16", "vgg19", "resnet101")),
        changed("lenet5", MIXED),
        *(changed(name, MIXED | FROZEN) for name in ("mobilenet-v2", "resnet18", "xception", "resnext50", "swin-v2")),
        *(changed(name, MIXED | FROZEN) for name in ("dc-fire-b0", "dc-fire", "ct-fire")),
        *(changed(name, TARGET | {"name": f"{name}-scratch"}) for name in ("yolov5n", "yolov8n", "yolo11n")),
        changed("yolov5n", SOURCE | {"name": "yolov5n-source"}),
        *(changed("yolov5n", tuned | {"name": f"yolov5n-frozen-{depth}", "freeze": depth}) for depth in (0, 5, 10)),
    ]


def figures(run: Run, data: Path, packages: Path) -> dict[str, Any]:
    start = time.process_time()
    fit(run, data, lambda progress: None)
    training_s = round(time.process_time() - start)
    session = Session(Package.open(packages / export(run, data, packages, "float32").name), PipelineOptions())
    return {
        "training_cpu_s": training_s,
        "test": measure(session, pictures_of(run.recipe, data, "test")),
        "field": confusion(session, read_dataset(data / "field")).percentages(),
    }


def main() -> None:
    parser = ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--bfloat16", action="store_true")
    parser.add_argument("--only", nargs="+")
    given = parser.parse_args()
    use_threads(1)
    for recipe in (each for each in recipes(given.runs) if not given.only or each.name in given.only):
        try:
            run = Run(recipe, given.runs / recipe.name, bfloat16=given.bfloat16)
            result = figures(run, given.data, given.runs / "packages")
        except WeightsUnavailableError as error:
            result = {"not_run": str(error)}
        print(json.dumps({"name": recipe.name, **result}), flush=True)


if __name__ == "__main__":
    main()
