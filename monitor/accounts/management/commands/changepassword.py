from typing import Any

from django.contrib.auth.management.commands import changepassword

from monitor.accounts import audit


class Command(changepassword.Command):
    def handle(self, *args: Any, **options: Any) -> str:
        outcome = str(super().handle(*args, **options))
        audit.record(audit.COMMAND_LINE, outcome)
        return outcome
