from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from monitor.accounts.models import Token
from monitor.exercise.errors import ExerciseError
from monitor.fleet.models import Drone, State


@contextmanager
def enrolled(count: int) -> Iterator[dict[str, str]]:
    """Tokens by drone name, which work only inside the block. An earlier exercise's drones fly again."""
    with transaction.atomic():
        tokens = {name: Token.issue(_drone(name)) for name in (f"Exercise {n + 1}" for n in range(count))}
    try:
        yield tokens
    finally:
        Token.objects.filter(drone__is_exercise=True, revoked_at=None).update(revoked_at=timezone.now())
        # If the server went away first, it never heard them land, and would show them as lost.
        Drone.objects.filter(is_exercise=True).update(state=State.LANDED)


def _drone(name: str) -> Drone:
    if Drone.objects.filter(name=name, is_exercise=False).exists():
        raise ExerciseError(f"A real drone is named {name}, a name that exercises use. Rename it first.")
    return Drone.objects.update_or_create(name=name, is_exercise=True, defaults={"is_active": True})[0]
