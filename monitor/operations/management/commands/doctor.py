import sys
from argparse import ArgumentParser, ArgumentTypeError
from contextlib import suppress
from typing import Any

from django.core.management import BaseCommand

from monitor.operations.doctor.examining import examine
from monitor.operations.doctor.field import Place
from monitor.operations.doctor.findings import Grade


class Command(BaseCommand):
    help = "Checks that this machine can work, also offline, and says what to fix. Exits with 1 if it cannot work."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--offline", action="store_true", help="also exit with 1 if it is not ready to go offline")
        parser.add_argument(
            "--at",
            type=place,
            action="append",
            default=[],
            metavar="LAT,LON",
            help="a place that terrain and map must cover; south of the equator, write --at=-33.9,151.2",
        )

    def handle(self, *args: Any, offline: bool, at: list[Place], **options: Any) -> None:
        grades = set()
        for subject, finding in examine(at):
            grades.add(finding.grade)
            self.stdout.write(f"{finding.grade:<12}{subject:<11}{' '.join(finding.text.split())}")
            if finding.fix:
                self.stdout.write(f"{'':<23}Fix: {finding.fix}")
        if Grade.FAILED in grades:
            self.stdout.write("\nNot ready: fix what failed.")
        elif Grade.NOT_OFFLINE in grades:
            self.stdout.write("\nIt works, but is not ready to go offline.")
        else:
            self.stdout.write("\nReady to go offline. Notifications that need the internet will wait for it.")
        if Grade.FAILED in grades or (offline and Grade.NOT_OFFLINE in grades):
            sys.exit(1)


def place(text: str) -> Place:
    with suppress(ValueError):
        lat, lon = map(float, text.split(","))
        if abs(lat) <= 90 and abs(lon) <= 180:
            return lat, lon
    raise ArgumentTypeError(f"{text} is not a latitude and longitude in degrees, such as 39.2,-8.4")
