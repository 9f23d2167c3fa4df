"""Runs the whole served pipeline twice on each picture: as it is, and with the exported candidate in its place."""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from inference.lab.comparison import Compared, Judged
from inference.lab.errors import LabError
from inference.lab.examples import view_of
from inference.lab.lineup import with_candidate
from inference.lab.orders import Compare, Report, Step
from inference.pipeline import Pipeline
from inference.training.duplicates import near_duplicates


def compare(order: Compare, report: Report) -> Compared:
    with TemporaryDirectory() as lineup:
        report(Step("Loading the models", 0))
        pipelines = Pipeline(order.serving), Pipeline(with_candidate(order.serving, order.candidate, Path(lineup)))
        for pipeline in pipelines:
            pipeline.warm_up()
    judged: list[Judged | None] = []
    spent_ms, copies = [0.0, 0.0], _near_copies(order)
    for index, example in enumerate(order.examples):
        report(Step("Judging held-out pictures", index / len(order.examples)))
        frame = None if index in copies else example.frame()
        if not frame or (frame.thermal and frame.thermal.celsius is not None):  # temperatures are judged by no model
            judged.append(None)
            continue
        verdicts = []
        for side, pipeline in enumerate(pipelines):
            started = time.process_time()
            # A frame keeps what is decoded for a close look, which would make the second side seem quicker.
            verdicts.append(pipeline.analyse(replace(frame)).verdict)
            spent_ms[side] += 1000 * (time.process_time() - started)
        judged.append(Judged(example.has_fire, example.scene, *verdicts))
    if not (count := len(judged) - judged.count(None)):
        raise LabError(
            "Every test picture is nearly one that was learnt from, or has temperatures, which need no model."
        )
    return Compared(judged, *(each / count for each in spent_ms))


def _near_copies(order: Compare) -> set[int]:
    """Public datasets copy from one another, under other names and at other sizes."""
    tests, learnt = [view_of(each.path) for each in order.examples], [view_of(path) for path in order.learnt]
    return {index for index, _ in near_duplicates(tests, learnt)}
