"""Putting a backup back. The database changes in one transaction, and no file is deleted."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from monitor.dispatch import briefings
from monitor.dispatch.models import Cursor
from monitor.ingest import health
from monitor.ingest.models import Heartbeat
from monitor.ingest.promoted import served_options
from monitor.live import log
from monitor.live.models import Event
from monitor.operations.backup import files, rows, schema, stored
from monitor.operations.backup.making import check_is_apart
from monitor.operations.backup.manifest import FILES, ROWS, STORED, BackupError, Contents, Manifest
from monitor.system.address import recorded_address
from monitor.system.database import apply_migrations, site_lock
from monitor.system.secret import make_data_dir
from monitor.transfer.models import Transfer

# What a site holds that has been started and never used.
UNUSED_TABLES = {
    "auth.Permission",
    "contenttypes.ContentType",
    "dispatch.Cursor",
    "dispatch.Outage",
    "ingest.Heartbeat",
    "ingest.WorkerReport",
    "lab.Presence",
}
UNUSED_FILES = {"secret_key"}


def restore(folder: Path, replace: bool = False) -> tuple[Manifest, Path | None]:
    """Also says where it has put the files that were in the way, if any were."""
    check_is_apart(folder)
    manifest = Manifest.read(folder)
    tables = schema.tables_after(manifest.migrations)
    make_data_dir(settings.DATA_DIR)
    _check_is_stopped()
    with site_lock("migrate"):  # whatever is started meanwhile waits
        in_the_way, in_storage = files.in_the_way(manifest.contents), stored.in_the_way(manifest.contents.stored)
        used = {*in_the_way, *in_storage} - UNUSED_FILES
        if not replace and (found := _table_in_use() or min(used, default=None)):
            raise BackupError(f"This site already holds data ({found}). To put the backup in its place, add --replace.")
        manifest.verify(folder)
        check_room(manifest.contents, folder, {*in_the_way, *in_storage})
        aside = settings.DATA_DIR / files.SET_ASIDE / f"{timezone.now():%Y%m%dT%H%M%S.%f}"
        # SQLite alters tables inside a transaction only if its checks were turned off before it began.
        with connection.constraint_checks_disabled(), transaction.atomic():
            schema.rebuild(manifest.migrations)
            rows.load(tables, folder / ROWS)
            files.set_aside(in_the_way, aside)
            files.copy_in(manifest.contents, folder / FILES)
            shutil.rmtree(settings.DATA_DIR / "cache", ignore_errors=True)
            stored.set_aside(in_storage, aside / settings.MEDIA_ROOT.name)
            stored.copy_in(manifest.contents.stored, folder / STORED)
            apply_migrations()  # which may move files
            Heartbeat.objects.all().delete()
            Transfer.objects.filter(upload=None).delete()
            _tell_consoles_to_reload()
            os.sync()
    with suppress(OSError):
        served_options()  # for `detect`
    return manifest, aside if used else None


def check_room(contents: Contents, folder: Path, replaced: set[str]) -> None:
    """How much a bucket can take is not known."""
    paths = [
        folder / FILES / name for name in contents.files if name in replaced or not (settings.DATA_DIR / name).exists()
    ]
    if not settings.S3_URL:
        paths += [
            folder / STORED / name for name in stored.lacking(contents.stored) | replaced & contents.stored.keys()
        ]
    needed = sum(path.stat().st_size for path in paths)
    free = shutil.disk_usage(settings.MEDIA_ROOT if settings.MEDIA_ROOT.exists() else settings.DATA_DIR).free
    if needed > free:
        raise BackupError(f"Its files need {needed / 1e9:.1f} GB, and the data folder has {free / 1e9:.1f} GB free.")


def _check_is_stopped() -> None:
    """The heartbeat of a process that has just stopped takes a few seconds to lapse, and is not renewed."""
    if recorded_address():
        raise BackupError("Emberwatch is running on this data folder. Stop it first.")
    if Heartbeat._meta.db_table in connection.introspection.table_names():
        since = timezone.now()
        while health.live_workers() or health.scheduler_is_alive():
            if Heartbeat.objects.filter(at__gt=since).exists():
                raise BackupError("A worker or scheduler is running on this database. Stop every process first.")
            time.sleep(0.5)


def _table_in_use() -> str | None:
    tables = schema.tables_after(schema.applied())
    used = (each._meta.label for each in tables if each._base_manager.exists())
    return next((label for label in used if label not in UNUSED_TABLES), None)


def _tell_consoles_to_reload() -> None:
    """A console may have seen events that the backup lacks, and would skip new ones that took their numbers.

    So the log jumps to the time in milliseconds, which no log can have counted up to, with a `reload` that every
    console meets. Dispatch reads the log by ranges of numbers, and is taken across the gap.
    """
    while not Cursor.objects.filter(seq=log.head()).exists():
        briefings.follow_log()
    seq = max(log.head() + 1, time.time_ns() // 10**6)
    Event.objects.create(seq=seq, type="reload", payload={})
    Cursor.objects.update(seq=seq)
