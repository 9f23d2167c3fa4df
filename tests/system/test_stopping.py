import signal
from contextlib import nullcontext

import pytest

from tests.servers import server_urls
from tests.site import Site

HEAVY = pytest.mark.heavy


@pytest.mark.parametrize(
    ("how", "servers"),
    [
        pytest.param("SIGINT", lambda: nullcontext({}), id="interrupted"),
        pytest.param("SIGINT", server_urls, id="interrupted, postgresql+redis", marks=HEAVY),
        pytest.param("SIGKILL", lambda: nullcontext({}), id="killed", marks=HEAVY),
    ],
)
def test_nothing_outlives_the_supervisor(tmp_path, how, servers):
    with servers() as urls, Site(tmp_path, EMBERWATCH_ANALYSERS="1", **urls).running() as site:
        ended = site.stop(signal.Signals[how])

    assert len(ended) >= 3
    assert "Traceback" not in site.log
