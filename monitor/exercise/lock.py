"""One exercise at a time. The lock is a file, so it is freed however its holder ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout

from monitor.exercise.errors import AlreadyRunningError, ExerciseError

STOP_PATIENCE_S = 30


@contextmanager
def running() -> Iterator[None]:
    with _held(0, AlreadyRunningError("An exercise is already running.")):
        _stop_file().unlink(missing_ok=True)  # left by a removal that was killed
        yield


@contextmanager
def stopped() -> Iterator[None]:
    """Ends the running exercise, if there is one, and keeps another from starting."""
    _stop_file().touch()
    try:
        with _held(STOP_PATIENCE_S, ExerciseError(f"The running exercise did not stop within {STOP_PATIENCE_S} s.")):
            yield
    finally:
        _stop_file().unlink(missing_ok=True)


def is_asked_to_stop() -> bool:
    return _stop_file().exists()


@contextmanager
def _held(patience_s: float, refusal: ExerciseError) -> Iterator[None]:
    try:
        held = FileLock(settings.DATA_DIR / "exercise.lock").acquire(patience_s)
    except Timeout:
        raise refusal from None
    with held:
        yield


def _stop_file() -> Path:
    return Path(settings.DATA_DIR, "exercise.stop")
