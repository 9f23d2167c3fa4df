from importlib.util import find_spec

from django.core.management.base import CommandError


def require_train_extra() -> None:
    if not all(find_spec(name) for name in ("torch", "ultralytics", "timm", "nncf", "sklearn")):
        raise CommandError("This needs the train extra. In a checkout: pip install '.[train]'")
