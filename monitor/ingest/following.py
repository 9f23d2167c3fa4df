"""How a worker takes up promoted models without stopping, and tells the lab what it serves."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from inference.child import Analyser, ChildUnavailableError
from inference.options import PipelineOptions
from monitor.ingest.configuration import ModelsReport, models_report, pipeline_options

logger = logging.getLogger(__name__)

LOOK_EVERY_S = 0.5
RETRY_PAUSE_S = 60


class Follower:
    """Models that fail to load leave the earlier ones serving, and are tried again later."""

    def __init__(self, worker: str, analysers: Sequence[Analyser]) -> None:
        self._path = models_report(worker)
        self._analysers = analysers
        self._report: ModelsReport | None = None
        self._retry_at = 0.0

    def follow(self, stopping: threading.Event) -> None:
        while not stopping.wait(LOOK_EVERY_S):
            try:
                self._step(pipeline_options())
            except Exception:
                logger.exception("Looking for promoted models failed")
                stopping.wait(RETRY_PAUSE_S)
        self._path.unlink(missing_ok=True)

    def _step(self, wanted: PipelineOptions) -> None:
        behind = [each for each in self._analysers if each.options != wanted]
        report = ModelsReport(
            wanted=wanted.models_dir, is_served=not behind and any(each.is_loaded for each in self._analysers)
        )
        has_failed = self._report and self._report.error and self._report.wanted == report.wanted
        if not behind or not has_failed:
            self._tell(report)
        elif time.monotonic() < self._retry_at:
            return
        try:
            # One at a time, and a look at what is wanted in between: a rollback must not wait for them all.
            if analyser := next((each for each in behind if not each.is_switching), None):
                analyser.switch(wanted)
        except ChildUnavailableError as error:
            logger.error("The models were not changed. %s", error)
            self._retry_at = time.monotonic() + RETRY_PAUSE_S
            self._tell(report.model_copy(update={"error": str(error)}))

    def _tell(self, report: ModelsReport) -> None:
        if report != self._report:
            self._report = report
            with suppress(OSError):  # a full disk must not hold up a rollback
                self._path.parent.mkdir(parents=True, exist_ok=True)
                (partial := self._path.with_name(f".{self._path.name}")).write_text(report.model_dump_json(), "utf-8")
                partial.replace(self._path)
