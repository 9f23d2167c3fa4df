from celery import Celery
from kombu.transport import TRANSPORT_ALIASES

TRANSPORT_ALIASES["folder"] = "monitor.system.broker:Transport"

app = Celery("emberwatch", include=["monitor.ingest.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
