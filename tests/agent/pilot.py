"""`emberwatch push` as its own process, on a machine that shares nothing with the server."""

import json
import signal
import sqlite3
import subprocess
import uuid
from contextlib import closing
from pathlib import Path

from tests.site import PATIENCE_S, wait_for


class Push:
    def __init__(self, site, folder, *arguments, server=None, token=None, **options):
        self._out, self._err = (Path(folder) / f"{uuid.uuid4().hex}.log" for _ in range(2))
        token = site.drone if token is None else token
        environment = site.environment | {"EMBERWATCH_DATA_DIR": str(Path(folder) / "field"), "EMBERWATCH_TOKEN": token}
        command = [*site.command, "push", *map(str, arguments), "--server", server or site.url]
        with self._out.open("w") as out, self._err.open("w") as err:
            streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err} | options
            self.process = subprocess.Popen(command, env=environment, **streams)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill()

    @property
    def printed(self):
        return self._out.read_text()

    @property
    def said(self):
        return self._err.read_text()

    @property
    def files(self):
        """The lines of --json, by file."""
        return {row["file"]: row for row in map(json.loads, self.printed.splitlines())}

    def until(self, condition, what="the agent"):
        def met():
            is_running = self.process.poll() is None
            result = condition()
            assert result or is_running, self.said
            return result

        return wait_for(met, what)

    def until_it_says(self, words):
        self.until(lambda: words in self.said, repr(words))

    def finish(self, patience_s=PATIENCE_S):
        return self.process.wait(patience_s)

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.finish()

    def kill(self):
        self.process.kill()
        self.process.wait()


def stored(site, query, *values):
    """From the server's database, for what its API does not tell."""
    with closing(sqlite3.connect(site.folder / "data" / "emberwatch.sqlite3", timeout=PATIENCE_S)) as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(query, values)]
