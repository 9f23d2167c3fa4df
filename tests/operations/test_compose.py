"""The services of docker-compose.yml as plain processes: its commands, its environment and its health checks."""

import json
import subprocess
import sys
from contextlib import ExitStack, suppress

import httpx
import pytest

from tests.apps.scenes import jpeg
from tests.operations.scraping import samples
from tests.operations.services import SERVICES, on_loopback, started
from tests.operations.sites import shell, site_on_servers
from tests.site import wait_for

RUNNING = ["web", "web", "worker", "worker", "scheduler", "streams", "trainer"]


def is_healthy(site, process):
    assert process.poll() is None, site.log
    _, program, *arguments = on_loopback(SERVICES[process.name]["healthcheck"]["test"], process.port)
    command = [*{"emberwatch": site.command, "python": [sys.executable]}[program], *arguments]
    return subprocess.run(command, env=site.environment, capture_output=True).returncode == 0


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    fixed = {
        name: value for name, value in SERVICES["web"]["environment"].items() if "URL" not in name and "$" not in value
    }
    with site_on_servers(tmp_path_factory.mktemp("compose"), **fixed) as site, ExitStack() as stack:
        site.run(*SERVICES["migrate"]["command"])
        shell(site, "expiring()")
        site.processes = [stack.enter_context(started(site, name)) for name in RUNNING]
        site.webs = [f"http://127.0.0.1:{each.port}" for each in site.processes if each.name == "web"]
        site.url = site.http.base_url = site.webs[0]

        def both_workers_are_up():
            with suppress(httpx.TransportError):
                return all(scrape(site, web)["workers"] == 2 for web in site.webs)

        wait_for(both_workers_are_up, "the services")
        site.wait_until_healthy()
        yield site


def scrape(site, web):
    return samples(site.http.get(f"{web}/metrics", headers={"Authorization": f"Bearer {site.operator}"}).text)


def test_every_service_of_ours_is_run_here_and_passes_its_health_check(site):
    assert {name for name, each in SERVICES.items() if "build" in each and "profiles" not in each} == {
        "migrate",
        *RUNNING,
    }
    for process in {each.name: each for each in site.processes if "healthcheck" in SERVICES[each.name]}.values():
        wait_for(lambda process=process: is_healthy(site, process), process.name)


def test_any_web_process_reports_for_the_whole_site_and_the_logs_follow_each_upload(site):
    before = scrape(site, site.webs[0])["stage_seconds_count live total"]
    *good, bad = [site.upload(content) for content in (jpeg(), jpeg(), jpeg(), jpeg((640, 480))[:700])]
    assert [site.result(each)["status"] for each in (*good, bad)] == ["done"] * 3 + ["failed"]
    for web in site.webs:
        found = scrape(site, web)
        assert (found["stage_seconds_count live total"], found["failures"]) == (before + 3, 1)

    lines = [json.loads(line) for line in site.log.splitlines()]
    for upload, ending in ((good[0], "Frame"), (bad, "Failed:")):
        own = [line for line in lines if line.get("upload_id") == upload]
        assert {line["message"].split()[0] for line in own} == {"Accepted", ending}
        assert len({line["process"] for line in own}) == 2
    assert site.drone not in site.log


def test_the_scheduler_expires_frames_and_is_missed_when_it_stops(site):
    wait_for(lambda: "Deleted 1 clear files" in site.log, "expiry")
    scheduler = next(each for each in site.processes if each.name == "scheduler")
    scheduler.kill()
    wait_for(lambda: "scheduler" in site.http.get("/healthz").text, "/healthz to fail")
    assert scrape(site, site.webs[1])["scheduler_up"] == 0
