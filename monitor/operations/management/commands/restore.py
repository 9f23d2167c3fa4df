from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError

from monitor.operations.backup.manifest import BackupError
from monitor.operations.backup.restoring import restore


class Command(BaseCommand):
    help = "Puts a backup into a stopped site, on SQLite or PostgreSQL, whichever it was made on."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR")
        parser.add_argument("--replace", action="store_true", help="discard what the database holds now")

    def handle(self, *args: Any, folder: Path, replace: bool, **options: Any) -> None:
        try:
            made, aside = restore(folder, replace)
        except (BackupError, DatabaseError, OSError) as error:
            raise CommandError(f"The backup was not restored. {error}") from error
        self.stdout.write(
            f"Restored {made.rows} rows and {made.contents.count} files, as of {made.made_at:%Y-%m-%d %H:%M} UTC."
        )
        if aside:
            self.stdout.write(f"Files that the backup does not hold were moved to {aside}.")
