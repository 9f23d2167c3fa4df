"""Emberwatch's entries. Each takes a folder of JPEGs, and says of each picture whether it has a box on a flame."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from inference.analysis import Analysis, Sensitivity
from inference.batch import Batch
from inference.media.still import open_still
from inference.options import PipelineOptions
from inference.pipeline import Pipeline
from inference.serving.detector import detect

Entry = Callable[[Path], list[bool]]
CORES = os.cpu_count() or 1
CONFIDENCE = 0.25  # Ultralytics' default


def detector() -> Entry:
    session, threads = _pipeline().sessions["rgb", "detect"], ThreadPoolExecutor(CORES)
    flame = session.card.classes.index("fire")

    def has_flame(path: Path) -> bool:
        frame = open_still(path)
        return flame in detect(session, frame.pixels, frame.size_wh, CONFIDENCE).classes

    return lambda folder: list(threads.map(has_flame, sorted(folder.iterdir())))


def pipeline(sensitivity: str = "normal") -> Entry:
    batch = Batch(_pipeline(sensitivity))

    def has_flame(result: Analysis | str) -> bool:
        assert isinstance(result, Analysis), result
        return any(each.label == "fire" for each in result.detections)

    return lambda folder: [has_flame(result) for _, result in batch.run(sorted(folder.iterdir()))]


def _pipeline(sensitivity: str = "normal") -> Pipeline:
    ready = Pipeline(PipelineOptions(Sensitivity(sensitivity), streams=CORES))
    ready.warm_up()
    return ready
