import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.core.management.commands.migrate import Command as UnlockedMigrate
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from monitor.system.secret import make_data_dir


@contextmanager
def site_lock(name: str) -> Iterator[None]:
    """Among all processes that use the database, on whichever machine. It is freed however its holder ends."""
    make_data_dir(settings.DATA_DIR)
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / f"{name}.lock"):
            yield
        return
    key = zlib.crc32(name.encode())
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [key])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [key])


def migrate() -> None:
    with site_lock("migrate"):
        apply_migrations()


def apply_migrations() -> None:
    """For the holder of that lock."""
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command(UnlockedMigrate(), verbosity=0, skip_checks=True)


def lend_connection() -> None:
    """Before waiting for a slow link or for storage, or such requests would hold the whole pool."""
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()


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
