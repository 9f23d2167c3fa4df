from celery import Celery
from kombu.transport import TRANSPORT_ALIASES

TRANSPORT_ALIASES["folder"] = "monitor.system.broker:Transport"

# Celery's Django fixup would put the working directory first on sys.path, and reopen SQLite for each task.
app = Celery("emberwatch", include=["monitor.ingest.tasks"], fixups=[])
app.config_from_object("django.conf:settings", namespace="CELERY")
