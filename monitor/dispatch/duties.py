"""What the rest of the site asks of dispatch."""

from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from monitor.dispatch import briefings, courier, outages
from monitor.dispatch.models import waiting
from monitor.ingest.health import Fault

OVERDUE = timedelta(seconds=20)


def step(faults: Sequence[Fault]) -> None:
    """Takes the faults that hold now. It waits for no destination, and several may run at once."""
    write_messages(faults)
    courier.start_due()


def write_messages(faults: Sequence[Fault]) -> None:
    briefings.follow_log()
    briefings.review_due()
    outages.follow({fault.key: fault.text for fault in faults if fault.notifies})


def undelivered() -> int:
    """How many messages should have arrived by now."""
    before = timezone.now() - OVERDUE
    return waiting().filter(created_at__lt=before).count() + briefings.due_by(before).count()
