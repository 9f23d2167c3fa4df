"""Thousands of uploads through dozens of faults. `-s` shows how soon work resumed; FAULTS_SEED gives another order."""

import os
import re
from collections import Counter
from contextlib import ExitStack

import pytest

from tests.faults import pictures
from tests.faults.asking import asking
from tests.faults.clients import Console
from tests.faults.disk import small_disk
from tests.faults.servers import PostgreSQL, Redis
from tests.faults.storm import Storm
from tests.site import MANAGE, Site, wait_for

pytestmark = pytest.mark.heavy

SEED = int(os.environ.get("FAULTS_SEED", 1))
SETTINGS = {"EMBERWATCH_ANALYSERS": "2", "EMBERWATCH_ANALYSIS_DEADLINE_S": "6", **pictures.POISONED}
EVERYWHERE = {
    "kill_worker_mid_task": 3,
    "kill_worker_at_any_moment": 2,
    "kill_analyser": 2,
    "kill_web": 4,
    "kill_supervisor": 2,
    "crash_decoder": 2,
    "hang_decoder": 2,
    "deliver_twice": 4,
}
FAULTS = {
    "embedded": Counter(EVERYWHERE) + Counter(kill_worker_at_any_moment=3, kill_web=3, deliver_twice=5),
    "postgresql+redis": Counter(EVERYWHERE) + Counter(restart_redis_empty=5, restart_postgresql=3, crash_postgresql=3),
}
OF_THE_DISK = Counter(fill_disk=2, fill_disk_and_kill_worker=1)


@pytest.fixture(scope="module", params=FAULTS)
def storm(request, tmp_path_factory):
    """After it has blown over."""
    folder = tmp_path_factory.mktemp("storm")
    with ExitStack() as stack:
        servers, urls = {}, {}
        if request.param != "embedded":
            servers = {"postgresql": stack.enter_context(PostgreSQL()), "redis": stack.enter_context(Redis())}
            urls = {"DATABASE_URL": servers["postgresql"].url, "REDIS_URL": servers["redis"].url}
        disk = stack.enter_context(small_disk(folder / "data"))
        site = Site(folder, [*disk.entering, *MANAGE] if disk else MANAGE, **SETTINGS, **urls)
        stack.enter_context(site.running())
        ask = stack.enter_context(asking(site))
        assert site.operator
        consoles = [stack.enter_context(Console(site, events)) for events in (None, None, 7)]

        storm = Storm(SEED, site, ask, consoles[0], disk, **servers)
        storm.blow(FAULTS[request.param] + (OF_THE_DISK if disk else Counter()))
        storm.census, storm.consoles = ask("census"), consoles
        yield storm


def test_every_accepted_upload_is_analysed_once_and_only_the_poisonous_fail(storm):
    uploads = storm.census["uploads"]
    assert len(uploads) >= 2000
    assert {each["id"]: each["name"] for each in uploads} == storm.fleet.accepted
    assert len(set(storm.fleet.accepted.values())) == len(uploads)
    assert storm.census["files_missing"] == []
    for upload in uploads:
        if upload["name"].startswith("poison"):
            assert (upload["status"], upload["frame_count"]) == ("failed", 0), upload
            assert upload["error"].endswith("3 times."), upload
        else:
            assert (upload["status"], upload["frame_count"]) == ("done", 1), upload


def test_each_hot_picture_is_one_sighting_and_each_fire_one_incident(storm):
    hot = [name for name in storm.fleet.accepted.values() if name.startswith("fire")]
    sightings = storm.census["sightings"]
    assert Counter(name for name, _ in sightings) == Counter(hot)

    fires, incidents = zip(*{(name.split("-")[1], incident) for name, incident in sightings}, strict=True)
    opened = [event["incident"]["id"] for event in storm.census["events"] if event["type"] == "incident.opened"]
    assert len(set(fires)) == len(fires)
    assert sorted(incidents) == sorted(opened)


def test_every_console_hears_every_event_once_and_in_order(storm):
    events = storm.census["events"]
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    for console in storm.consoles:
        wait_for(lambda heard=console.events: heard[-1]["seq"] >= len(events), "a console to catch up")
        assert console.events[: len(events)] == events


def test_a_refusal_always_says_to_try_again(storm):
    assert storm.fleet.answers.keys() <= {202, 503, 507}


def test_no_process_ends_unless_it_is_killed(storm):
    assert re.findall(r"process ended with status (\S+);", storm.site.log) == ["-9"] * storm.kills


def test_work_resumes_after_every_fault(storm):
    """`blow` has waited for it, generously. The times depend on the machine, so they are only shown."""
    faults = sum(map(len, storm.resumed_s.values()))
    print(f"\n{faults} faults; answers {dict(storm.fleet.answers)}; {len(storm.census['events'])} events")
    for fault, times_s in sorted(storm.resumed_s.items()):
        print(f"{fault:28}", *(f"{each:5.1f}" for each in times_s), "s")
    print(f"{'longest wait of any upload':28} {storm.census['longest_wait_s']:5.1f} s")
    assert faults >= 30
    assert storm.site.is_healthy()


def test_an_upload_to_a_full_disk_is_refused(storm):
    if not storm.disk:
        pytest.skip("a private tmpfs (unshare, nsenter and user namespaces) is not available")
    assert storm.answers_when_full == {507}
