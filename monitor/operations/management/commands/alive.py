import socket
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from monitor.ingest import health
from monitor.lab.presence import trainer_is_running

CHECKS = {
    "worker": lambda: health.heartbeats().filter(worker__startswith=f"{socket.gethostname()[:100]}:").exists(),
    "scheduler": health.scheduler_is_alive,
    "trainer": trainer_is_running,
}


class Command(BaseCommand):
    help = "A container's health check. Exits with 1 unless that process is at work; for a worker, on this host."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("process", choices=CHECKS)

    def handle(self, *args: Any, process: str, **options: Any) -> None:
        if not CHECKS[process]():
            raise CommandError(f"No {process} is at work.")
