"""Times every page and list, and the console's map, with 10,000 incidents and a million frames stored.

    python -m benchmarks.scale FOLDER [--frames N] [--incidents N] [--only TEXT] [--no-map]

The store is made in FOLDER, about 3 GB, and is used again by later runs. With DATABASE_URL set it goes there instead,
and that database must be empty the first time.
"""

import argparse
import os
import sys
import time
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import django
from django.core.management import call_command

from tests.site import Site


def main(folder: Path, frames: int, incidents: int, only: str, no_map: bool) -> None:
    (data := folder.absolute() / "data").mkdir(parents=True, exist_ok=True)
    os.environ.update(EMBERWATCH_DATA_DIR=str(data), DJANGO_SETTINGS_MODULE="monitor.settings")
    django.setup()
    call_command("migrate", verbosity=0)

    # These import models, which needs the set-up above.
    from benchmarks import answers, smoothness, store

    if not store.exists():
        began = time.monotonic()
        store.seed(frames, incidents)
        print(f"Stored in {time.monotonic() - began:.0f} s, {time.process_time():.0f} s of CPU time.")
    store.take_off()
    print(store.summary(), f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores.\n", flush=True)

    urls = {name: os.environ[name] for name in ("DATABASE_URL", "REDIS_URL") if name in os.environ}
    screen = sys.stdout  # the site prints its log, which is kept in the folder anyway
    with redirect_stdout(StringIO()), Site(folder.absolute(), EMBERWATCH_ANALYSERS="1", **urls).running() as site:
        client = answers.signed_in()
        print(answers.table(site, client, only), end="\n\n", file=screen, flush=True)
        if not no_map:
            print(smoothness.table(site.url, client.cookies["sessionid"].value), file=screen)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--frames", type=int, default=1_000_000)
    parser.add_argument("--incidents", type=int, default=10_000)
    parser.add_argument("--only", default="", help="time only the addresses that hold this")
    parser.add_argument("--no-map", action="store_true")
    main(**vars(parser.parse_args()))
