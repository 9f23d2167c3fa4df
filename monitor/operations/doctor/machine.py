"""What must hold for any frame to be analysed."""

from collections.abc import Iterator
from contextlib import suppress
from queue import Empty
from tempfile import TemporaryFile

from django.conf import settings
from django.core.files.base import ContentFile
from django.db import DatabaseError, connection
from kombu.exceptions import KombuError
from redis import RedisError

from inference.child import Analyser, ChildUnavailableError
from inference.serving.package import PackageError, installed_packages
from monitor.celery import app
from monitor.ingest import health
from monitor.ingest.configuration import pipeline_options
from monitor.ingest.limits import check_room
from monitor.ingest.promoted import served_options
from monitor.operations.doctor.findings import Finding, Grade
from monitor.system.database import migrate
from monitor.system.disk import disk_warning, free_bytes
from monitor.system.secret import make_data_dir
from monitor.system.storage import new_key, storage

FREE_SPACE = "Free some space, or let clear frames expire under Retention at /admin/."


def disk() -> Iterator[Finding]:
    try:
        make_data_dir(settings.DATA_DIR)
        TemporaryFile(dir=settings.DATA_DIR).close()
    except OSError as error:
        yield Finding(
            Grade.FAILED, f"The data folder cannot be written: {error}", "Set EMBERWATCH_DATA_DIR to one that can."
        )
        return
    free = f"{free_bytes() / 1e9:.1f} GB free in {settings.DATA_DIR}"
    try:
        check_room(0, is_bulk=True)
    except OSError:
        yield Finding(Grade.FAILED, f"{free}, so imports are refused, and live frames are next.", FREE_SPACE)
    else:
        yield Finding(Grade.WARNING, low, FREE_SPACE) if (low := disk_warning()) else Finding(Grade.OK, f"{free}.")


def stored_files() -> Iterator[Finding]:
    """It does all that the site will need to."""
    try:
        storage.check()
        name = storage.save(f"doctor-{new_key()}", ContentFile(b"Are you there?"))
        storage.local_path(name).read_bytes()
        storage.listdir("")
        storage.delete(name)
    except OSError as error:
        fix = "Check EMBERWATCH_S3_URL and its keys." if settings.S3_URL else "Make the data folder's `media` writable."
        yield Finding(Grade.FAILED, str(error), fix)
    else:
        yield Finding(Grade.OK, f"Files can be stored in {storage}, read and deleted.")


def models() -> Iterator[Finding]:
    """They are loaded and run as a worker would: in a child, which may crash."""
    options = pipeline_options()
    with suppress(DatabaseError, OSError):  # which have findings of their own
        options = served_options()
    analyser = Analyser(options, settings.ANALYSIS_DEADLINE_S)
    try:
        versions = [package.card.version for package in installed_packages(options.models_dir).values()]
        analyser.start()
    except PackageError as error:
        fix = "Put the package back. For a promoted one, roll back at /lab/; for a shipped one, install again."
        yield Finding(Grade.FAILED, str(error), fix)
    except ChildUnavailableError as error:
        yield Finding(Grade.FAILED, str(error), "Check EMBERWATCH_DEVICE, and that there is memory to spare.")
    else:
        yield Finding(Grade.OK, f"{', '.join(versions)} load and run on {options.device}.")
    finally:
        analyser.close()


def broker() -> Iterator[Finding]:
    """A message goes round a queue of its own, so no worker need be running."""
    kind = "Redis" if settings.REDIS_URL else "The folder broker"
    try:
        with app.connection_for_write() as link:
            link.ensure_connection(max_retries=0)
            with link.SimpleQueue("doctor") as queue:
                queue.put("Are you there?")
                queue.get(timeout=5).ack()
    except (KombuError, RedisError, OSError, Empty) as error:
        fix = (
            "Start Redis, or correct REDIS_URL." if settings.REDIS_URL else "Make the data folder's `broker` writable."
        )
        yield Finding(Grade.FAILED, f"{kind} passed no message: {error}", fix)
    else:
        yield Finding(Grade.OK, f"{kind} passes messages.")


def database() -> Iterator[Finding]:
    migrate()
    yield Finding(Grade.OK, f"{connection.display_name} answers, and its tables are up to date.")


def processes() -> Iterator[Finding]:
    workers = health.live_workers()
    if missing := [
        name for name, alive in (("worker", workers), ("scheduler", health.scheduler_is_alive())) if not alive
    ]:
        yield Finding(Grade.WARNING, f"No {' or '.join(missing)} is running.", "Start `emberwatch up`.")
    else:
        yield Finding(Grade.OK, f"The scheduler is running. Workers: {workers}.")
