from django.core.management.base import CommandError

from inference.lab.errors import NEEDS_EXTRA, has_train_extra


def require_train_extra() -> None:
    if not has_train_extra():
        raise CommandError(f"This {NEEDS_EXTRA}")
