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
