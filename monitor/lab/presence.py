"""The trainer holds a lock for as long as it runs."""

from filelock import FileLock, Timeout

from monitor.lab.models import lab_path


def trainer_lock() -> FileLock:
    lab_path().mkdir(parents=True, exist_ok=True)
    return FileLock(lab_path("trainer.lock"))


def trainer_is_running() -> bool:
    try:
        with trainer_lock().acquire(blocking=False):
            return False
    except Timeout:
        return True
