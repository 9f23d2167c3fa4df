"""How large a file may be, and whether there is room for it."""

import errno
import shutil

from django.conf import settings

from inference.media.errors import UnreadableMedia
from monitor.ingest.models import Kind

MOST_TELEMETRY_BYTES = 100 * 10**6
RESERVE_SHARE, MOST_RESERVED_BYTES = 0.01, 200 * 10**6
BULK_RESERVES = 10


class TooLargeError(UnreadableMedia):
    pass


def check_size(kind: Kind, size: int) -> None:
    limit, noun = {
        Kind.STILL: (settings.MAX_STILL_BYTES, "picture"),
        Kind.VIDEO: (settings.MAX_VIDEO_BYTES, "video"),
        Kind.TELEMETRY: (MOST_TELEMETRY_BYTES, "telemetry file"),
    }[kind]
    if size > limit:
        amount = f"{limit / 1e9:g} GB" if limit >= 1e9 else f"{limit / 1e6:g} MB"
        raise TooLargeError(f"The file is over the limit of {amount} for a {noun}.")


def check_room(size: int, is_bulk: bool = False) -> None:
    """Some is kept back so that what was accepted can still raise its alert, and more so that live frames still fit."""
    disk = shutil.disk_usage(settings.DATA_DIR)
    reserve = min(RESERVE_SHARE * disk.total, MOST_RESERVED_BYTES) * (BULK_RESERVES if is_bulk else 1)
    if size > disk.free - reserve:
        raise OSError(errno.ENOSPC, "The data folder's disk is full")
