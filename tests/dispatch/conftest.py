from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from monitor.dispatch import courier, duties
from monitor.dispatch.models import Destination
from monitor.incidents.models import Incident
from tests.apps.conftest import _database  # noqa: F401
from tests.apps.scenes import report
from tests.dispatch.receivers import Hook, Mailbox, Tak


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def mailbox():
    with Mailbox() as receiver:
        yield receiver


@pytest.fixture
def hook():
    with Hook() as receiver:
        yield receiver


@pytest.fixture
def tak():
    with Tak() as receiver:
        yield receiver


@pytest.fixture
def destination_for():
    def create(receiver, **fields):
        defaults = {
            "name": f"Destination {Destination.objects.count() + 1}",
            "kind": receiver.kind,
            "url": receiver.url,
        }
        return Destination.objects.create(**defaults | fields)

    return create


@pytest.fixture
def step(monkeypatch):
    """A step of the scheduler, some time after the last, with its couriers run to their end."""

    class Clock(datetime):
        ahead = timedelta()

        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + cls.ahead

    def step(*faults, **later):
        Clock.ahead += timedelta(**later)
        duties.write_messages(faults)
        for lease in courier.claim_due():
            courier.deliver(lease)

    monkeypatch.setattr(timezone, "datetime", Clock)
    return step


@pytest.fixture
def sight(drone):
    """Reports a picture, and gives the incident that it went to."""

    def sight(*detections, sender=drone, **fields):
        frame = report(sender, *detections, **fields)
        return Incident.objects.filter(sightings__frame=frame).first()

    return sight
