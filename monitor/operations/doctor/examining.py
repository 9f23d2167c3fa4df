from collections.abc import Callable, Iterator, Sequence
from functools import partial

from django.core.management import CommandError
from django.db import DatabaseError

from monitor.operations.doctor import field, machine
from monitor.operations.doctor.findings import Finding, Grade
from monitor.system.storage import StorageUnavailableError

Checks = dict[str, Callable[[], Iterator[Finding]]]


def examine(places: Sequence[field.Place]) -> Iterator[tuple[str, Finding]]:
    """Each finding, with its subject."""
    alone: Checks = {
        "disk": machine.disk,
        "storage": machine.stored_files,
        "models": machine.models,
        "broker": machine.broker,
    }
    with_database: Checks = {
        "database": machine.database,
        "processes": machine.processes,
        "admin": field.people,
        "terrain": partial(field.terrain, places),
        "base map": partial(field.base_map, places),
    }
    for subject, check in alone.items():
        try:
            yield from ((subject, finding) for finding in check())
        except CommandError as error:
            yield subject, Finding(Grade.FAILED, str(error), "Correct that setting.")
    try:
        for subject, check in with_database.items():
            try:
                yield from ((subject, finding) for finding in check())
            except StorageUnavailableError:
                yield subject, Finding(Grade.FAILED, "It was not checked.", "Mend the storage first.")
    except (DatabaseError, OSError) as error:
        fix = "Start PostgreSQL, or correct DATABASE_URL or EMBERWATCH_DATA_DIR. If it is damaged, restore a backup."
        yield (
            "database",
            Finding(Grade.FAILED, f"It cannot be used, so the checks that need it were not made: {error}", fix),
        )
