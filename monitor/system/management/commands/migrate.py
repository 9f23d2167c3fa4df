from typing import Any

from django.core.management.commands import migrate

from monitor.system.database import site_lock


class Command(migrate.Command):
    def handle(self, *args: Any, **options: Any) -> None:
        with site_lock("migrate"):
            super().handle(*args, **options)
