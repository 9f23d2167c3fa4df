"""Run by `emberwatch shell` on a site of a test's own: what its database holds, and something for it to hold."""

import json
from datetime import timedelta

from django.apps import apps

from monitor.accounts.models import User
from monitor.fleet.models import Drone, Fix, Flight
from monitor.history.models import Survey
from monitor.incidents.models import Incident
from monitor.ingest.models import Upload
from monitor.lab.models import Dataset, Job
from monitor.operations.models import Retention
from tests.apps.scenes import NOON, ground, queued, report, seen


def fill():
    """With every awkward kind of value: times a microsecond apart, bytes, JSON, a many-to-many, a row's own table."""
    drone, user = Drone.objects.create(id=7, name="Águia 火"), User.objects.create(username="o'neil", role="admin")
    for east in (0, 5000):
        report(drone, seen(ground(east)), lat=39.123456789012345, lon=-8.4)
    Incident.objects.filter(id=1).update(merged_into=2, status="closed", verdict_reason='"%s"\n\\')
    queued(drone, priority="bulk")
    for step in (1, 2):
        Fix.objects.create(drone=drone, at=NOON + timedelta(microseconds=step), pose={"lat": 39.2, "none": None})
    Survey.objects.create(flight=Flight.objects.first(), covered=bytes(range(256)))
    Job.queue([Dataset.objects.create(name="d")], kind="compare", status="done", created_by=user)


def expiring():
    report(Drone.objects.create(name="last season"))
    Upload.objects.update(received_at=NOON)
    Drone.objects.update(last_frame_id=None)
    Retention.objects.create(id=1, clear_days=30)


def show():
    def plainly(value):
        return value.hex() if isinstance(value, bytes | memoryview) else repr(value)

    models = apps.get_models(include_auto_created=True)
    print(
        json.dumps({each._meta.label: list(each.objects.order_by("pk").values()) for each in models}, default=plainly)
    )
