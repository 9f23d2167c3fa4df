"""Which models are served. The promotions are the truth; the link that workers follow is made from them."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from filelock import FileLock

from inference.lab.errors import LabError
from inference.lab.lineup import card_in, link, packages_in, role_of
from inference.serving.package import SHIPPED_PACKAGES, Card
from monitor.accounts.models import User
from monitor.ingest.configuration import ModelsReport, models_report, pipeline_options, promoted_link
from monitor.ingest.health import SCHEDULER, SILENCE
from monitor.ingest.models import Heartbeat
from monitor.lab.models import Promotion, Role, lab_path


@dataclass(frozen=True)
class Served:
    role: Role
    folder: Path
    card: Card
    promotion: Promotion | None

    @property
    def name(self) -> str:
        return self.promotion.version.name if self.promotion else self.card.name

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
    found |= {role: (each.version.folder, each.version.card) for role, each in promotions.items()}
    return {role: Served(role, *found[role], promotions.get(role)) for role in Role}


def fingerprint() -> str:
    """Changes with whatever would change a comparison's result."""
    cards = [each.card.model_dump(include={"sha256", "preprocessing", "thresholds"}) for each in served().values()]
    return hashlib.sha256(repr((settings.SENSITIVITY, cards)).encode()).hexdigest()


@contextmanager
def changing() -> Iterator[None]:
    """Whatever is done to the promotions inside, workers then follow."""
    lab_path().mkdir(parents=True, exist_ok=True)
    with FileLock(lab_path("promoting.lock")), transaction.atomic():
        yield
        _point_at(sorted(each.version.folder for each in standing().values()))


def roll_back(promotion: Promotion, user: User) -> None:
    with changing():
        if standing().get(promotion.version.role) != promotion:
            raise LabError(f"{promotion.version} is no longer served, so nothing was changed.")
        Promotion.objects.filter(id=promotion.id).update(undone_at=timezone.now(), undone_by=user)


def reports() -> list[ModelsReport]:
    """One for each live worker. A worker that has not yet noticed a change is not serving it."""
    wanted, found = pipeline_options().models_dir, []
    alive = Heartbeat.objects.filter(at__gte=timezone.now() - SILENCE).exclude(worker=SCHEDULER)
    for worker in alive.values_list("worker", flat=True):
        report = None
        with suppress(OSError):
            report = ModelsReport.model_validate_json(models_report(worker).read_bytes())
        found.append(report if report and report.wanted == wanted else ModelsReport(wanted=wanted, is_served=False))
    return found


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


def _point_at(packages: list[Path]) -> None:
    if not packages:
        return promoted_link().unlink(missing_ok=True)
    lineup, partial = lab_path("lineups", "-".join(each.name for each in packages)), lab_path("lineups", "next")
    if not lineup.exists():
        shutil.rmtree(partial, ignore_errors=True)
        link(packages, partial)
        partial.rename(lineup)
    (pointer := promoted_link().with_suffix(".next")).unlink(missing_ok=True)
    pointer.symlink_to(lineup.relative_to(lab_path()))
    pointer.replace(promoted_link())
    return None
