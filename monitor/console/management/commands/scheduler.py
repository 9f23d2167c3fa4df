import logging
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.core.management import call_command
from django.db import close_old_connections, connection

from monitor.console.faults import current_faults
from monitor.dispatch import duties
from monitor.fleet.models import Drone
from monitor.incidents import actions
from monitor.ingest import health
from monitor.streams.models import wanted_streams
from monitor.system.database import DatabaseCommand
from monitor.system.supervisor import stop_with_supervisor

logger = logging.getLogger(__name__)

STEP_S, BEAT_S = 0.5, 2
EXPIRE_EVERY_S = 3600
WARM_UP_S = 30  # workers that started with it are still loading their models


class Command(DatabaseCommand):
    help = "Sends notifications and ends claims and mutes. It runs apart from the workers, to report their death."

    def handle(self, *args: Any, **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        beat_at = time.monotonic()
        self._workers_due_at = beat_at + WARM_UP_S
        with suppress(KeyboardInterrupt):
            stop_with_supervisor()
            threading.Thread(target=_keep_expiring, daemon=True).start()
            while True:
                if all([_attempt(actions.lapse), _attempt(self._dispatch)]) and time.monotonic() >= beat_at:
                    _attempt(lambda: health.beat(health.SCHEDULER))
                    beat_at = time.monotonic() + BEAT_S
                time.sleep(STEP_S)

    def _dispatch(self) -> None:
        queue = health.queue_state()
        if queue.workers:
            self._workers_due_at = 0
        faults = current_faults(queue, Drone.objects.filter(is_active=True), wanted_streams())
        duties.step([each for each in faults if each.key != "worker" or time.monotonic() > self._workers_due_at])


def _keep_expiring() -> None:
    """In a thread, because it can take minutes, and no notification may wait for it."""
    while True:
        _attempt(lambda: call_command("expire"))
        connection.close()
        time.sleep(EXPIRE_EVERY_S)


def _attempt(duty: Callable[[], object]) -> bool:
    try:
        duty()
    except Exception:
        logger.exception("A duty of the scheduler failed")
        close_old_connections()
        return False
    return True
