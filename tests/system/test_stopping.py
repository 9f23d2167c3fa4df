import signal

import pytest

from tests.site import Site


@pytest.mark.parametrize("how", ["SIGINT", pytest.param("SIGKILL", marks=pytest.mark.heavy)])
def test_nothing_outlives_the_supervisor(tmp_path, how):
    with Site(tmp_path, EMBERWATCH_ANALYSERS="1").running() as site:
        ended = site.stop(signal.Signals[how])

    assert len(ended) >= 3
    assert "Traceback" not in site.log
