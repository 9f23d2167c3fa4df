from argparse import ArgumentParser
from typing import Any

from monitor.accounts.management.enrol import enrol
from monitor.fleet.models import Drone
from monitor.system.database import DatabaseCommand


class Command(DatabaseCommand):
    help = "Enrols a drone. The last line printed is its API token."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--time-zone", default="", help="of its camera's clock, if not the site's")

    def handle(self, *args: Any, name: str, time_zone: str, **options: Any) -> None:
        token = enrol(Drone(name=name.strip(), time_zone=time_zone))
        self.stdout.write(f"Enrolled {name}. Its token, which cannot be shown again:\n{token}")
