"""When the data folder's disk is low enough to warn of."""

import shutil

from django.conf import settings

MOST_SHARE = 0.2  # so that a small disk is not always low; imports are refused only at half of this or less


def free_bytes() -> int:
    return shutil.disk_usage(settings.DATA_DIR).free


def disk_warning() -> str | None:
    disk = shutil.disk_usage(settings.DATA_DIR)
    if disk.free >= min(settings.DISK_WARNING_BYTES, MOST_SHARE * disk.total):
        return None
    return f"The server's disk has {disk.free / 1e9:.1f} GB left. Once it is full, pictures will be refused."
