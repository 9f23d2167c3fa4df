"""A running site under 1080p uploads.

    python -m benchmarks.load DATA [idle] [sustained] [fleet10] [fleet20] [memory]

With TEST_DATABASE_URL and TEST_REDIS_URL set, it measures PostgreSQL and Redis too.
"""

import os
import sys
from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.load import trials
from tests.servers import server_urls
from tests.site import Site

TRIALS: dict[str, Callable[[Site, Path], str]] = {
    "idle": trials.idle,
    "sustained": trials.sustained,
    "fleet10": partial(trials.fleet, size=10),
    "fleet20": partial(trials.fleet, size=20),
    "memory": trials.memory,
}


def main(data: Path, names: list[str]) -> None:
    deployments: dict[str, Any] = {"embedded": lambda: nullcontext({})}
    if "TEST_DATABASE_URL" in os.environ:
        deployments["PostgreSQL + Redis"] = server_urls
    for name in names:
        for deployment, urls in deployments.items():
            with TemporaryDirectory() as scratch, urls() as environment, redirect_stdout(StringIO()):  # noqa: SIM117
                with Site(scratch, **environment).running() as site:
                    figures = TRIALS[name](site, data)
            print(f"{name}, {deployment}: {figures}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or list(TRIALS))
