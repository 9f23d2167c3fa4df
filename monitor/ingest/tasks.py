from monitor.celery import app
from monitor.ingest.queue import WAKE_TASK
from monitor.ingest.worker import this_worker


@app.task(name=WAKE_TASK)
def analyse_queued() -> None:
    this_worker().drain()
