"""The promoted models. The lineup in the database names their files; each machine makes itself a folder of them."""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from django.conf import settings
from filelock import FileLock

from inference.lab.lineup import link
from inference.options import PipelineOptions
from monitor.ingest.configuration import pipeline_options, promoted_link, promoted_models
from monitor.ingest.health import worker_heartbeats
from monitor.ingest.models import Lineup, WorkerReport
from monitor.system.storage import storage


def current_lineup() -> Lineup:
    return (None if settings.MODELS_DIR else Lineup.objects.first()) or Lineup()


def served_options(lineup: Lineup | None = None) -> PipelineOptions:
    """Fetches what this machine lacks, and leaves `pipeline_options` giving the same."""
    if settings.MODELS_DIR:
        return pipeline_options()
    folder = _folder_of(lineup or current_lineup())
    if folder != promoted_models():
        with suppress(OSError):  # a full disk must not hold up a rollback
            _point_at(folder)
    return replace(pipeline_options(), models_dir=folder)


def reports() -> list[WorkerReport]:
    """One for each live worker. A worker that has not yet noticed a change is not serving it."""
    alive = list(worker_heartbeats().values_list("worker", flat=True))
    wanted, heard = current_lineup().name, WorkerReport.objects.in_bulk(alive)
    found = [heard.get(worker) or WorkerReport(worker) for worker in alive]
    for report in found:
        if report.lineup != wanted:
            report.is_served, report.error = False, ""
    return found


def _folder_of(lineup: Lineup) -> Path | None:
    if not lineup.files:
        return None
    packages = sorted({storage.local_path(name).parent for name in lineup.files})
    if not (folder := promoted_link().with_name("lineups") / lineup.name).exists():
        with _lock():
            if not folder.exists():
                shutil.rmtree(partial := folder.with_name("next"), ignore_errors=True)
                link(packages, partial)
                partial.rename(folder)
    return folder.resolve()


def _point_at(folder: Path | None) -> None:
    if not folder:
        return promoted_link().unlink(missing_ok=True)
    with _lock():
        (pointer := promoted_link().with_suffix(".next")).unlink(missing_ok=True)
        pointer.symlink_to(Path(folder.parent.name, folder.name))
        pointer.replace(promoted_link())
    return None


def _lock() -> FileLock:
    promoted_link().parent.mkdir(parents=True, exist_ok=True)
    return FileLock(promoted_link().with_suffix(".lock"))
