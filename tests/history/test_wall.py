from monitor.ingest import failures, queue
from tests.apps.scenes import queued
from tests.history.flying import heat, shoot


def tiles(client):
    return {each["name"]: each for each in client.get("/api/v1/wall").json()["drones"]}


def test_each_active_drone_has_its_latest_live_frame(duty, drone, other_drone):
    shoot(drone, heat())
    latest = shoot(drone, unseen="too dark", at_s=1)
    shoot(drone, archive=True)
    shown = tiles(duty)
    assert (shown["Kestrel"]["frame"]["id"], shown["Kestrel"]["frame"]["could_not_see"]) == (latest.id, "too dark")
    assert shown["Osprey"]["frame"] is None
    other_drone.is_active = False
    other_drone.save()
    assert list(tiles(duty)) == ["Kestrel"]


def test_a_failed_picture_counts_until_a_newer_one_is_analysed(duty, drone, other_drone):
    shoot(drone)
    queued(drone)
    failures.fail(queue.claim(), "Cut short.")
    assert [bool(each["failed_at"]) for each in tiles(duty).values()] == [True, False]
    shoot(drone, at_s=1)
    assert tiles(duty)["Kestrel"]["failed_at"] is None


def test_live_pictures_in_the_queue_are_counted_and_an_import_is_not(duty, drone):
    for fields in ({}, {}, {"priority": "bulk"}, {"archive": True}):
        queued(drone, **fields)
    queue.claim()
    assert tiles(duty)["Kestrel"]["waiting"] == 2
    assert tiles(duty)["Kestrel"]["waiting_since"]
