"""Runs the whole served pipeline twice on each picture: as it is, and with the exported candidate in its place."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from inference.lab.comparison import Compared, Judged
from inference.lab.lineup import with_candidate
from inference.lab.orders import Compare, Report, Step
from inference.pipeline import Pipeline


def compare(order: Compare, report: Report) -> Compared:
    with TemporaryDirectory() as lineup:
        report(Step("Loading the models", 0))
        pipelines = Pipeline(order.serving), Pipeline(with_candidate(order.serving, order.candidate, Path(lineup)))
        for pipeline in pipelines:
            pipeline.warm_up()
    judged: list[Judged] = []
    spent_ms = [0.0, 0.0]
    for example in order.examples:
        report(Step("Judging held-out pictures", len(judged) / len(order.examples)))
        verdicts = []
        for side, pipeline in enumerate(pipelines):
            frame, started = example.frame(), time.process_time()
            verdicts.append(pipeline.analyse(frame).verdict)
            spent_ms[side] += 1000 * (time.process_time() - started) / len(order.examples)
        judged.append(Judged(example.has_fire, example.scene, *verdicts))
    return Compared(judged, *spent_ms)
