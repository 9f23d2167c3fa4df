from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from monitor.system.secret import make_data_dir


def migration_lock() -> FileLock:
    return FileLock(settings.DATA_DIR / "migrate.lock")


def migrate() -> None:
    make_data_dir(settings.DATA_DIR)
    with migration_lock():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def unsynced() -> Iterator[None]:
    """For SQLite commits that a power cut may undo, because the work is then simply done again.

    The next ordinary commit, by any process, makes them durable too.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA synchronous=NORMAL")
        try:
            yield
        finally:
            cursor.execute("PRAGMA synchronous=FULL")


class DatabaseCommand(BaseCommand):
    """A command that finds the database created and migrated."""

    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            migrate()
        except OSError as error:
            raise CommandError(f"The data folder cannot be used: {error}. Set EMBERWATCH_DATA_DIR.") from error
        except OperationalError as error:
            raise CommandError(f"The database cannot be reached: {error}") from error
        return super().execute(*args, **options)
