"""How a worker takes up promoted models without stopping, and tells the site what it serves and can reach."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from django.db import DatabaseError, InterfaceError, connection
from django.utils import timezone

from inference.child import Analyser, ChildUnavailableError
from monitor.ingest.models import Lineup, WorkerReport
from monitor.ingest.promoted import current_lineup, served_options
from monitor.maps.models import terrain_paths
from monitor.system.storage import StorageUnavailableError, storage

logger = logging.getLogger(__name__)

LOOK_EVERY_S, CHECK_STORAGE_EVERY_S = 0.5, 3
RETRY_PAUSE_S = 60
REPEAT_EVERY_S, FORGOTTEN_AFTER = 60, timedelta(days=1)
AWAY = (DatabaseError, InterfaceError, StorageUnavailableError)


class Follower:
    """Models that fail to load leave the earlier ones serving, and are tried again later."""

    def __init__(self, worker: str, analysers: Sequence[Analyser]) -> None:
        self._worker, self._analysers = worker, analysers
        self._lineup, self._is_served, self._error = "", False, ""
        self._storage_error = self._fetch_error = ""
        self._told: dict[str, object] = {}
        self._retry_at = self._repeat_at = 0.0
        with suppress(*AWAY):  # so that a worker on a new machine does not begin without our models or terrain
            wanted = served_options()
            for analyser in analysers:
                analyser.options = wanted
            terrain_paths()

    def follow(self, stopping: threading.Event) -> None:
        threading.Thread(target=self._watch_storage, args=(stopping,), daemon=True).start()
        while not stopping.wait(LOOK_EVERY_S):
            try:
                self._step(current_lineup())
            except AWAY:
                connection.close()
            except Exception:
                logger.exception("Looking for promoted models failed")
                stopping.wait(RETRY_PAUSE_S)
        connection.close()

    def _step(self, lineup: Lineup) -> None:
        if lineup.name != self._lineup:
            self._lineup, self._is_served, self._error = lineup.name, False, ""
        try:
            wanted, self._fetch_error = served_options(lineup), ""
        except StorageUnavailableError as error:
            self._fetch_error = str(error)
            return self._tell()
        behind = [each for each in self._analysers if each.options != wanted]
        self._is_served = not behind and any(each.is_loaded for each in self._analysers)
        self._error = self._error if behind else ""
        self._tell()
        if self._error and time.monotonic() < self._retry_at:
            return None
        try:
            # One at a time, and a look at what is wanted in between: a rollback must not wait for them all.
            if analyser := next((each for each in behind if not each.is_switching), None):
                analyser.switch(wanted)
        except ChildUnavailableError as error:
            logger.error("The models were not changed. %s", error)
            self._error, self._retry_at = str(error), time.monotonic() + RETRY_PAUSE_S
            self._tell()
            for name in lineup.files:
                storage.forget_copy(name)
        return None

    def _tell(self) -> None:
        report: dict[str, object] = {"lineup": self._lineup, "is_served": self._is_served, "error": self._error}
        report["storage_error"] = self._storage_error or self._fetch_error
        if report != self._told or time.monotonic() > self._repeat_at:
            with suppress(DatabaseError):  # a full disk must not hold up a rollback
                WorkerReport.objects.filter(at__lt=timezone.now() - FORGOTTEN_AFTER).delete()
                WorkerReport(self._worker, **report).save()
                self._told, self._repeat_at = report, time.monotonic() + REPEAT_EVERY_S

    def _watch_storage(self, stopping: threading.Event) -> None:
        """It also fetches new terrain, and keeps the copies in use."""
        while not stopping.is_set():
            try:
                storage.check()
                terrain_paths()
                self._storage_error = ""
            except StorageUnavailableError as error:
                if not self._storage_error:
                    logger.error("%s", error)
                self._storage_error = str(error)
            except (DatabaseError, InterfaceError):
                connection.close()
            stopping.wait(CHECK_STORAGE_EVERY_S)
        connection.close()
