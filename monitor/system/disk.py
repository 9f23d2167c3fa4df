"""When the data folder's disk is low enough to warn of."""

import shutil

from django.conf import settings

USUAL_BYTES = 10 * 10**9
MOST_SHARE = 0.2  # so that a small disk is not always low; imports are refused only at half of this or less


def free_bytes() -> int:
    return shutil.disk_usage(settings.DATA_DIR).free


def disk_warning() -> str | None:
    disk = shutil.disk_usage(settings.DATA_DIR)
    chosen_gb = settings.DISK_WARNING_GB
    if disk.free >= (min(USUAL_BYTES, MOST_SHARE * disk.total) if chosen_gb is None else chosen_gb * 10**9):
        return None
    return f"The server's disk has {disk.free / 1e9:.1f} GB left. Once it is full, pictures will be refused."
