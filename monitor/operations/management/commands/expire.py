import logging
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from monitor.operations import retention
from monitor.operations.backup.making import files_lock
from monitor.operations.models import MOST_DAYS, Retention
from monitor.system.database import DatabaseCommand

logger = logging.getLogger(__name__)


class Command(DatabaseCommand):
    help = "Deletes what has outlived the retention that an admin set at /admin/. The scheduler runs it too."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--what-if", type=int, metavar="DAYS", help="delete nothing: count what that would expire")

    def handle(self, *args: Any, what_if: int | None, **options: Any) -> None:
        if what_if is not None:
            if not 1 <= what_if <= MOST_DAYS:
                raise CommandError(f"--what-if takes 1 to {MOST_DAYS} days.")
            files, fixes = retention.expired_uploads(what_if).count(), retention.expired_fixes(what_if).count()
            self.stdout.write(f"That would delete {files} clear files and {fixes} positions.")
            return
        with files_lock():
            policy = Retention.objects.first() or Retention()
            files, fixes = retention.expire_uploads(policy.clear_days), retention.expire_fixes(policy.telemetry_days)
        if files or fixes:
            logger.info("Deleted %d clear files and %d positions", files, fixes)
