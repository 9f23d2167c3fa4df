"""Hashing and storing a long video takes minutes. A lease keeps a client's retries from each starting on it again."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import DatabaseError, connection
from django.utils import timezone
from ninja.errors import HttpError

from monitor.transfer.models import Transfer

LEASE = timedelta(seconds=12)
RENEW_EVERY_S = 3


@contextmanager
def finishing(transfer: Transfer) -> Iterator[None]:
    """Losing the lease does no harm: the same bytes are the same upload."""
    row, done = Transfer.objects.filter(id=transfer.id), threading.Event()
    if not row.exclude(finishing_until__gt=timezone.now()).update(finishing_until=timezone.now() + LEASE):
        raise HttpError(423, "Another request is still storing this upload. Try again shortly.")

    def renew() -> None:
        while not done.wait(RENEW_EVERY_S):
            with suppress(DatabaseError):
                row.update(finishing_until=timezone.now() + LEASE)
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    except BaseException:
        row.update(finishing_until=None)
        raise
    finally:
        done.set()
