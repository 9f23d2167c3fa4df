import zlib
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.faults.asking import asking
from tests.faults.servers import PostgreSQL
from tests.site import Site, wait_for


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


def test_machines_that_start_together_take_turns_to_migrate(postgresql, tmp_path):
    with psycopg.connect(postgresql.url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE fresh")
        url, asked = postgresql.url.removesuffix("postgres") + "fresh", "SELECT 1 FROM pg_locks WHERE NOT granted"
        first, second = (Site(tmp_path, EMBERWATCH_DATA_DIR=name, DATABASE_URL=url) for name in "ab")
        with ThreadPoolExecutor() as machines:
            with psycopg.connect(url, autocommit=True) as earlier:
                earlier.execute("SELECT pg_advisory_lock(%s)", [zlib.crc32(b"migrate")])
                runs = [machines.submit(first.run, "migrate"), machines.submit(second.add_drone, "Kestrel")]
                wait_for(lambda: len(connection.execute(asked).fetchall()) == 2, "both to wait")
            assert all(each.result() for each in runs)
