from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.db import transaction

from monitor.accounts import audit
from monitor.accounts.models import Principal, Token, User


@transaction.atomic
def enrol(newcomer: Principal) -> str:
    """Saves a user or drone, and returns its first token."""
    try:
        newcomer.full_clean()
    except ValidationError as error:
        causes = (f"{field}: {' '.join(messages)}" for field, messages in error.message_dict.items())
        raise CommandError(" ".join(causes)) from error
    newcomer.save()
    kind = newcomer.role if isinstance(newcomer, User) else "drone"
    audit.record(audit.COMMAND_LINE, f"Enrolled {kind} “{newcomer}”, with a token.")
    return Token.issue(newcomer)
