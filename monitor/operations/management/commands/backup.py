from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError

from monitor.operations.backup.making import back_up
from monitor.operations.backup.manifest import BackupError


class Command(BaseCommand):
    help = "Copies the database and the site's files into a new folder. The site may be running."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR")
        parser.add_argument(
            "--link-to", type=Path, metavar="EARLIER", help="a backup on the same disk, to share unchanged files with"
        )

    def handle(self, *args: Any, folder: Path, link_to: Path | None, **options: Any) -> None:
        try:
            made, lost = back_up(folder, link_to)
        except (BackupError, DatabaseError, OSError) as error:
            raise CommandError(f"No backup was made. {error}") from error
        self.stdout.write(f"Backed up {made.rows} rows and {made.contents.count} files to {folder}.")
        self.stdout.write("It holds the site's secrets. Keep it as safe as the server.")
        if lost:
            self.stderr.write(f"Missing from storage, and so not backed up: {len(lost)}, such as {lost[0]}.")
