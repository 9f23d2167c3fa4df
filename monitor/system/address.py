"""Where this data folder's server answers, for commands that use its API."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout


@contextmanager
def recording_address(listener: socket.socket) -> Iterator[None]:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    with ExitStack() as held:
        with suppress(Timeout):  # a second server on the same folder leaves the first one's address
            held.enter_context(_lock())
            _path().write_text(f"http://{in_url(host)}:{port}", "ascii")
        yield


def recorded_address() -> str | None:
    """None unless that server still runs: another program may have its port by now."""
    try:
        with _lock():
            return None
    except Timeout:
        return _path().read_text("ascii")


def in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _path() -> Path:
    return Path(settings.DATA_DIR, "address")


def _lock() -> FileLock:
    return FileLock(_path().with_suffix(".lock"), timeout=0.2)
