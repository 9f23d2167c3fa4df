"""Which models are served. The promotions are the truth; the lineup that workers follow is made from them."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from inference.lab.errors import LabError
from inference.lab.lineup import card_in, packages_in, role_of
from inference.serving.package import SHIPPED_PACKAGES, TRAINED_FILE, Card
from monitor.accounts.models import User
from monitor.ingest.models import Lineup
from monitor.ingest.promoted import reports, served_options
from monitor.lab.models import Promotion, Role
from monitor.system.storage import StorageUnavailableError


@dataclass(frozen=True)
class Served:
    role: Role
    installed: Path
    """The package that is served unless one is promoted."""
    card: Card
    promotion: Promotion | None

    @property
    def name(self) -> str:
        return self.promotion.version.name if self.promotion else self.card.name

    @property
    def can_be_trained(self) -> bool:
        if self.promotion:
            return any(Path(name).name == TRAINED_FILE for name in self.promotion.version.files)
        return (self.installed / TRAINED_FILE).exists()

    @property
    def learnt(self) -> list[str]:
        return self.promotion.version.learnt if self.promotion else []


def standing() -> dict[str, Promotion]:
    promotions = Promotion.objects.filter(undone_at=None).select_related("version", "by").order_by("id")
    return {each.version.role: each for each in promotions}


def served() -> dict[str, Served]:
    promotions = {} if settings.MODELS_DIR else standing()
    found = {}
    for folder in packages_in(SHIPPED_PACKAGES) + packages_in(
        Path(settings.MODELS_DIR) if settings.MODELS_DIR else None
    ):
        card = card_in(folder)
        found[role_of(card)] = folder, card
    found |= {role: (found[role][0], each.version.card) for role, each in promotions.items()}
    return {role: Served(role, *found[role], promotions.get(role)) for role in Role}


def fingerprint() -> str:
    """Changes with whatever would change a comparison's result."""
    cards = [each.card.model_dump(include={"sha256", "preprocessing", "thresholds"}) for each in served().values()]
    return hashlib.sha256(repr((settings.SENSITIVITY, cards)).encode()).hexdigest()


@contextmanager
def changing() -> Iterator[None]:
    """Whatever is done to the promotions inside, workers then follow."""
    with transaction.atomic():
        lineup, _ = Lineup.objects.select_for_update().get_or_create(id=1)
        yield
        lineup.files = sorted(name for each in standing().values() for name in each.version.files)
        lineup.save()
    with suppress(StorageUnavailableError):  # for `detect`, where no worker runs
        served_options()


def roll_back(promotion: Promotion, user: User) -> None:
    with changing():
        if standing().get(promotion.version.role) != promotion:
            raise LabError(f"{promotion.version} is no longer served, so nothing was changed.")
        Promotion.objects.filter(id=promotion.id).update(undone_at=timezone.now(), undone_by=user)


def settle() -> None:
    """Undoes a new promotion that a worker cannot load, so that a restart too comes up with the earlier models."""
    fresh = Promotion.objects.filter(undone_at=None, has_served=False)
    if not fresh.exists() or not any(each.error or each.is_served for each in reports()):
        return
    with changing():
        heard = reports()
        if error := next((each.error for each in heard if each.error), ""):
            fresh.filter(id__in=[each.id for each in standing().values()]).update(undone_at=timezone.now(), error=error)
        elif heard and all(each.is_served for each in heard):
            fresh.update(has_served=True)
