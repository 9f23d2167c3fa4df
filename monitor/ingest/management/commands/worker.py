import sys
import threading
from typing import Any

from celery import signals
from django.conf import settings

from monitor.celery import app
from monitor.ingest import health
from monitor.ingest.worker import this_worker
from monitor.system.database import DatabaseCommand
from monitor.system.supervisor import stop_with_supervisor


class Command(DatabaseCommand):
    help = "Runs a Celery worker alone. With DATABASE_URL and REDIS_URL set, run as many as you like."

    def handle(self, *args: Any, **options: Any) -> None:
        stop_with_supervisor()
        worker = this_worker()
        sweeper = threading.Thread(target=worker.sweep_forever, daemon=True)
        signals.setup_logging.connect(lambda **_: None, weak=False)  # keep Django's
        signals.worker_shutting_down.connect(lambda **_: worker.stopping.set(), weak=False)
        sweeper.start()
        consumer = app.Worker(pool_cls="threads", concurrency=settings.ANALYSERS, quiet=True)
        try:
            consumer.start()
        finally:
            worker.stopping.set()
            sweeper.join()
            worker.stop_analysers()
            health.forget(worker.name)
        sys.exit(consumer.exitcode)
