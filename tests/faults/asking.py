import json
import subprocess
from contextlib import contextmanager


@contextmanager
def asking(site):
    """A function that calls those of inside.py, by name."""
    command = "shell", "-v", "0", "-c", "from tests.faults.inside import serve; serve()"
    with site.spawn(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as shell:

        def ask(*question):
            print(json.dumps(question), file=shell.stdin, flush=True)
            return json.loads(shell.stdout.readline())

        yield ask
