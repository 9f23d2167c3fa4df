"""The PostgreSQL and Redis that tests share. Those that stop a server start their own: see faults/servers.py."""

import os
import uuid
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg
import redis

from tests.shared import unavailable


@contextmanager
def server_urls():
    """An empty database and an empty Redis, on the servers that TEST_DATABASE_URL and TEST_REDIS_URL name."""
    if not {"TEST_DATABASE_URL", "TEST_REDIS_URL"} <= os.environ.keys():
        unavailable("PostgreSQL and Redis (TEST_DATABASE_URL, TEST_REDIS_URL)")
    server, name = os.environ["TEST_DATABASE_URL"], f"emberwatch_{uuid.uuid4().hex}"
    runner = os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")
    redis_url = urlsplit(os.environ["TEST_REDIS_URL"])._replace(path=runner).geturl()
    redis.from_url(redis_url).flushdb()
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            database_url = urlsplit(server)._replace(path=name).geturl()
            yield {"DATABASE_URL": database_url, "REDIS_URL": redis_url}
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
