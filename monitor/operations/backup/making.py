"""Backing up a site that is running. A file is stored before its row, so rows first and files second misses none."""

import os
from contextlib import AbstractContextManager
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from inference.serving.package import sha256_of
from monitor.operations.backup import files, rows, schema, stored
from monitor.operations.backup.manifest import FILES, MANIFEST, ROWS, STORED, BackupError, Manifest
from monitor.system.database import site_lock
from monitor.system.secret import make_data_dir


def files_lock() -> AbstractContextManager[None]:
    """Held by a backup and by retention, so that no picture expires between its row being read and its copying."""
    return site_lock("backup")


def check_is_apart(folder: Path) -> None:
    if any(folder.resolve().is_relative_to(ours.resolve()) for ours in (settings.DATA_DIR, settings.MEDIA_ROOT)):
        raise BackupError(f"Keep backups outside the data folder, {settings.DATA_DIR}.")


def back_up(folder: Path, earlier: Path | None = None) -> tuple[Manifest, list[str]]:
    """Also lists the files that the site has lost. It migrates nothing, so it can precede an upgrade's first start."""
    check_is_apart(folder)
    if folder.exists() and any(folder.iterdir()):
        raise BackupError(f"{folder} is not empty. Name a new folder.")
    if earlier:
        Manifest.read(earlier)
    if settings.S3_URL:  # any machine can back up such a site
        make_data_dir(settings.DATA_DIR)
    if not settings.DATA_DIR.is_dir() or not schema.applied():
        raise BackupError(f"There is nothing to back up in {settings.DATA_DIR}. Is EMBERWATCH_DATA_DIR right?")
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    with files_lock():
        with rows.one_moment():
            made_at, migrations = timezone.now(), schema.applied()
            tables = schema.tables_after(migrations)
            count, named = rows.dump(tables, folder / ROWS), rows.stored_files(tables)
        contents = files.copy_out(folder / FILES, earlier and earlier / FILES)
        contents.stored = stored.copy_out(folder / STORED, earlier and earlier / STORED)
    manifest = Manifest(
        made_at=made_at, migrations=migrations, rows=count, rows_sha256=sha256_of(folder / ROWS), contents=contents
    )
    (folder / MANIFEST).write_text(manifest.model_dump_json(), "utf-8")
    os.sync()  # its disk may be unplugged next
    return manifest, sorted(named - contents.stored.keys())
