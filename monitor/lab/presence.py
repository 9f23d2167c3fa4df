"""One trainer works at a time, on whatever machine. It holds a lease for as long as it runs."""

import uuid
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from monitor.lab.models import Presence

LEASE = timedelta(seconds=15)


def hold(trainer: uuid.UUID) -> bool:
    """Takes the lease or renews it. False while another has it."""
    now = timezone.now()
    Presence.objects.get_or_create({"trainer": trainer, "until": now}, id=1)
    return bool(
        Presence.objects.filter(Q(trainer=trainer) | Q(until__lt=now)).update(trainer=trainer, until=now + LEASE)
    )


def give_up(trainer: uuid.UUID) -> None:
    Presence.objects.filter(trainer=trainer).delete()


def trainer_is_running() -> bool:
    return Presence.objects.filter(until__gt=timezone.now()).exists()
