"""Putting a backup back. The database changes in one transaction, and no file is deleted."""

import os
import time
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.utils import timezone

from monitor.dispatch import briefings
from monitor.dispatch.models import Cursor
from monitor.ingest import health
from monitor.ingest.models import Heartbeat
from monitor.live import log
from monitor.live.models import Event
from monitor.operations.backup import files, rows, schema
from monitor.operations.backup.making import check_is_apart
from monitor.operations.backup.manifest import FILES, ROWS, BackupError, Manifest
from monitor.system.address import recorded_address
from monitor.system.database import migration_lock
from monitor.system.secret import make_data_dir

# What a site holds that has been started and never used.
UNUSED_TABLES = {
    "auth.Permission",
    "contenttypes.ContentType",
    "dispatch.Cursor",
    "dispatch.Outage",
    "ingest.Heartbeat",
}
UNUSED_FILES = {"secret_key"}


def restore(folder: Path, replace: bool = False) -> tuple[Manifest, Path | None]:
    """Also says where it has put the files that were in the way, if any were."""
    check_is_apart(folder)
    manifest = Manifest.read(folder)
    tables = schema.tables_after(manifest.migrations)
    make_data_dir(settings.DATA_DIR)
    _check_is_stopped()
    with migration_lock():  # whatever is started meanwhile waits
        in_the_way = files.in_the_way(manifest.contents)
        if not replace and (found := _table_in_use() or min({*in_the_way} - UNUSED_FILES, default=None)):
            raise BackupError(f"This site already holds data ({found}). To put the backup in its place, add --replace.")
        manifest.verify(folder)
        files.check_room(manifest.contents, folder / FILES, in_the_way)
        aside = settings.DATA_DIR / files.SET_ASIDE / f"{timezone.now():%Y%m%dT%H%M%S.%f}"
        # SQLite alters tables inside a transaction only if its checks were turned off before it began.
        with connection.constraint_checks_disabled(), transaction.atomic():
            schema.rebuild(manifest.migrations)
            rows.load(tables, folder / ROWS)
            call_command("migrate", verbosity=0, skip_checks=True)
            Heartbeat.objects.all().delete()
            _tell_consoles_to_reload()
            files.set_aside(in_the_way, aside)
            files.copy_in(manifest.contents, folder / FILES)
            os.sync()
    return manifest, aside if {*in_the_way} - UNUSED_FILES else None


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
