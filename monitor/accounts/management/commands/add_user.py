from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from monitor.accounts.links import choose_password_path
from monitor.accounts.management.enrol import enrol
from monitor.accounts.models import Role, User
from monitor.system.database import DatabaseCommand


class Command(DatabaseCommand):
    help = "Enrols a person, and prints a one-time link for choosing a password. The last line is their API token."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--role", choices=Role.values, default=Role.VIEWER)

    def handle(self, *args: Any, name: str, role: str, **options: Any) -> None:
        user = User(username=name, role=role)
        user.set_unusable_password()
        token = enrol(user)
        link = (settings.PUBLIC_URL or "http://127.0.0.1:8000") + choose_password_path(user)
        self.stdout.write(f"Enrolled {name} as {role}. To choose a password, within three days:\n{link}")
        self.stdout.write(f"API token, which cannot be shown again:\n{token}")
