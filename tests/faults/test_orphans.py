import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest
from django.core.management import CommandError

from monitor.bench.errors import BenchError
from monitor.system.management.commands import web
from monitor.system.supervisor import supervised_environment
from tests.faults import pictures
from tests.processes import is_gone
from tests.site import PATIENCE_S, Site, wait_for

HANGS_ITS_ANALYSER = """
from inference.child import *
from tests.faults.pictures import poisonous
analyser = Analyser(PipelineOptions(), deadline_s=3)
analyser.start()
print(analyser.process.pid, flush=True)
analyser.analyse(StillJob(poisonous(0, "hang")[1]), pulse=lambda: os.kill(os.getpid(), signal.SIGKILL))
"""
WILL_NOT_STOP = """
import signal, time
from monitor.system import supervisor
supervisor.GRACE_S = 0.1
signal.signal(signal.SIGTERM, signal.SIG_IGN)
supervisor.stop_with_supervisor()
time.sleep(600)
"""


@pytest.mark.heavy
def test_a_hung_analyser_does_not_outlive_a_killed_worker():
    options = {"env": os.environ | pictures.POISONED, "cwd": Path(__file__).parents[2], "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HANGS_ITS_ANALYSER], **options) as worker:
        analyser = psutil.Process(int(worker.stdout.readline()))
        assert worker.wait(PATIENCE_S) == -9
    try:
        wait_for(lambda: is_gone(analyser), "the analyser to end")
    except BenchError:
        analyser.kill()
        raise


def test_a_process_that_will_not_stop_does_not_outlive_a_killed_supervisor():
    options = {"env": supervised_environment(), "stdin": subprocess.DEVNULL, "start_new_session": True}
    assert subprocess.run([sys.executable, "-c", WILL_NOT_STOP], timeout=PATIENCE_S, **options).returncode == -9


def test_a_new_server_waits_a_moment_for_its_port_but_not_for_ever(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as orphan:
        address = orphan.getsockname()
        monkeypatch.setattr(web, "PORT_PATIENCE_S", 0.2)
        with pytest.raises(CommandError, match="in use"):
            web.listen(*address)

        monkeypatch.setattr(web, "PORT_PATIENCE_S", PATIENCE_S)
        threading.Timer(0.3, orphan.close).start()
        with web.listen(*address) as listener:
            assert listener.getsockname() == address


def test_the_working_directory_cannot_shadow_the_modules_that_a_worker_imports(tmp_path):
    site = Site(tmp_path)
    script = "import sys, monitor.celery; print(*sys.path, sep='\\n')"
    assert str(tmp_path) not in site.run("shell", "-c", script).splitlines()
