from celery import Celery
from kombu.transport import TRANSPORT_ALIASES, virtual

TRANSPORT_ALIASES["folder"] = "monitor.system.broker:Transport"
# A lost task needs no putting back, and kombu's attempt at it, when Redis has just died, ends the worker.
virtual.Channel.do_restore = False

# Celery's Django fixup would put the working directory first on sys.path, and reopen SQLite for each task.
app = Celery("emberwatch", include=["monitor.ingest.tasks"], fixups=[])
app.config_from_object("django.conf:settings", namespace="CELERY")
