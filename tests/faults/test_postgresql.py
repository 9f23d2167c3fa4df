import pytest

from tests.faults.asking import asking
from tests.faults.servers import PostgreSQL
from tests.site import Site


@pytest.fixture(scope="module")
def postgresql():
    with PostgreSQL() as server:
        yield server


@pytest.fixture(scope="module")
def ask(postgresql, tmp_path_factory):
    with asking(Site(tmp_path_factory.mktemp("site"), DATABASE_URL=postgresql.url)) as ask:
        yield ask


def test_the_first_query_after_a_restart_clears_the_pool_of_dead_connections(postgresql, ask):
    assert ask("use_connections_at_once", 10) == [1] * 10
    postgresql.stop()
    postgresql.start()

    assert ask("use_connections_at_once", 1) == [1]


def test_a_writer_that_freezes_under_the_lock_of_the_log_loses_it(ask):
    assert ask("lock_the_log_behind_a_frozen_writer") == "locked"
