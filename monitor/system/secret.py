import secrets
from functools import cache
from pathlib import Path

from filelock import FileLock


def make_data_dir(data_dir: Path) -> None:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)


@cache
def stored_secret_key(data_dir: Path) -> str:
    """Made on first use, so commands that sign nothing write nothing."""
    make_data_dir(data_dir)
    path = data_dir / "secret_key"
    with FileLock(data_dir / "secret_key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50), "ascii")
        return path.read_text("ascii").strip()
