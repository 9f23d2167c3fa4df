"""A small filesystem that only the test's processes see: a tmpfs in namespaces of its own, which needs no root."""

import errno
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

SIZE = 256 * 2**20
HOLD = f'mount -t tmpfs -o size={SIZE} none "$0" && echo mounted && read _'


class SmallDisk:
    def __init__(self, holder, folder):
        self.entering = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        self._filler = Path(f"/proc/{holder.pid}/root{folder}/filler")

    def fill(self):
        assert shutil.disk_usage(self._filler.parent).total == SIZE, "this is not the test's own disk"
        with self._filler.open("ab", buffering=0) as filler:
            try:
                while True:
                    filler.write(bytes(2**20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise

    def free(self):
        self._filler.unlink()


@contextmanager
def small_disk(folder):
    """None on a system that does not allow it."""
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        yield None
        return
    folder.mkdir()
    command = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", HOLD, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        yield SmallDisk(holder, folder) if holder.stdout.readline() else None
