"""Running `emberwatch simulate` for the console's button."""

import logging
import subprocess
import sys
import threading

from monitor.exercise.errors import AlreadyRunningError, ExerciseError
from monitor.system.supervisor import supervised_environment

logger = logging.getLogger(__name__)

AIRBORNE = "Flying"


def launch(server: str) -> None:
    """Returns once its drones are enrolled. It stops when its standard input closes, so when this process ends."""
    process = subprocess.Popen(
        [sys.executable, "-u", "-P", "-m", "monitor", "simulate", "--server", server],
        env=supervised_environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,  # not killed along with the web server's group, so that it can revoke its tokens
    )
    assert process.stdout
    line = ""
    for line in process.stdout:
        if line.startswith(AIRBORNE):
            threading.Thread(target=_see_out, args=[process], daemon=True).start()
            return
    process.communicate()
    cause = line.strip().removeprefix("CommandError: ") or f"The exercise ended with status {process.returncode}."
    raise (AlreadyRunningError if process.returncode == AlreadyRunningError.EXIT_STATUS else ExerciseError)(cause)


def _see_out(process: "subprocess.Popen[str]") -> None:
    assert process.stdout
    with process:
        output = process.stdout.read()
    if process.returncode:
        logger.error("The exercise ended with status %s:\n%s", process.returncode, output)
