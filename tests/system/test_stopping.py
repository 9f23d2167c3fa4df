import signal

import psutil
import pytest

from tests.site import PATIENCE_S, Site, is_gone, wait_for


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill-9"])
def test_nothing_outlives_the_supervisor(tmp_path, how):
    with Site(tmp_path, EMBERWATCH_ANALYSERS="1").running() as site:
        descendants = psutil.Process(site.process.pid).children(recursive=True)
        site.process.send_signal(how)
        site.process.wait(PATIENCE_S)
        wait_for(lambda: all(map(is_gone, descendants)), "every process to end")

    assert len(descendants) >= 3
    assert "Traceback" not in site.log
