import time

import pytest

from tests.faults import pictures
from tests.faults.asking import asking
from tests.faults.clients import Fleet
from tests.faults.servers import Redis
from tests.site import Site, next_event, wait_for

pytestmark = pytest.mark.heavy

GROUP = "asgi:group:consoles"
IDLE_S = 22  # past the layer's blocking read, its socket's timeout and the server's first ping


def clients(redis, command):
    return {each["id"] for each in redis.client.client_list() if each["cmd"] == command}


@pytest.fixture(scope="module")
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(scope="module")
def site(redis, tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site"), EMBERWATCH_ANALYSERS="1", REDIS_URL=redis.url).running() as site:
        yield site


def test_a_socket_outlasts_redis_and_frames_are_analysed_without_it(site, redis):
    worker, fleet = site.child("worker"), Fleet(site, [site.drone])
    with site.socket() as earlier:
        redis.stop()
        try:
            with site.socket() as later:
                upload_id = fleet.send(pictures.hot(1, fire=1))
                assert next_event(earlier)["upload_id"] == next_event(later)["upload_id"] == upload_id
            assert site.is_healthy()
        finally:
            redis.start()
        wait_for(lambda: redis.client.exists(GROUP), "the socket to join its group again")

    wait_for(lambda: clients(redis, "brpop"), "Celery to reconnect")
    assert site.child("worker") == worker


def test_a_worker_that_holds_unacknowledged_tasks_outlasts_redis(site, redis):
    worker, fleet = site.child("worker"), Fleet(site, [site.drone])
    (analyser,) = site.analysers()
    analyser.suspend()
    try:
        waiting = [fleet.send(pictures.cool(serial)) for serial in range(3)]
        wait_for(lambda: not redis.client.llen("celery"), "the tasks to be fetched")
        redis.stop()
        redis.start()
        wait_for(lambda: clients(redis, "brpop"), "Celery to reconnect")
    finally:
        analyser.resume()

    assert [site.result(each)["status"] for each in waiting] == ["done"] * 3
    assert site.child("worker") == worker
    assert "RESTORE" not in site.log


def test_an_idle_socket_stays_alive_and_outlasts_its_group(site, redis):
    """The events are in no log, so only Redis can have brought them."""
    with site.socket() as socket, asking(site) as ask:
        seq = site.get("snapshot")["seq"]
        first = wait_for(lambda: clients(redis, "bzpopmin"), "the socket to listen")
        time.sleep(IDLE_S)
        assert first <= {each["id"] for each in redis.client.client_list()}
        ask("broadcast", {"seq": seq + 1})
        assert next_event(socket) == {"seq": seq + 1}

        assert redis.client.expire(GROUP, 0)
        wait_for(lambda: redis.client.exists(GROUP), "the socket to join its group again")
        ask("broadcast", {"seq": seq + 2})
        assert next_event(socket) == {"seq": seq + 2}
