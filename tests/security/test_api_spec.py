"""schemathesis sends each operation of the OpenAPI description what it allows, and what it does not."""

import json
import subprocess
import sys
from contextlib import nullcontext

import pytest

from tests.people import enrolled
from tests.servers import server_urls
from tests.site import Site

SEED_ROWS = """
from tests.apps.scenes import *
from monitor.fleet.models import Drone
drone = Drone.objects.get()
report(drone, seen(ground(), peak_c=300), lat=39.2, lon=-8.4, flight="Night", mode="mop-up")
report(drone, seen(ground(400)), seen(ground(9000), weak=True), at_s=5)
report(drone, seen(bearing((0, 20000), (0, 21000))), at_s=9)
"""
OPTIONS = """
    --checks not_a_server_error --phases coverage,fuzzing --max-examples 15 --seed 1 --generation-database none
    --generation-with-security-parameters false --max-redirects 0 --request-timeout 60 --no-shrink --warnings off
    --continue-on-failure --suppress-health-check all
"""


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def site(request, tmp_path_factory):
    with (
        server_urls() if request.param == "postgresql" else nullcontext({}) as urls,
        Site(tmp_path_factory.mktemp("site"), EMBERWATCH_TILE_URL="", **urls).web_alone() as site,
    ):
        yield site


@pytest.fixture(scope="module")
def people(site):
    people = enrolled(site, "drone", "operator")
    site.run("shell", "-c", SEED_ROWS)
    return people


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("who", "choice"),
    [
        ("operator", "--exclude-path-regex /(exercise|telemetry)$"),  # an exercise takes no input, and minutes
        ("drone", "--include-path /api/v1/telemetry"),
    ],
    ids=["operator", "drone"],
)
def test_no_request_causes_a_server_error(site, people, tmp_path, who, choice):
    description = site.request("GET", "openapi.json", people[who].token).json()
    (tmp_path / "openapi.json").write_text(json.dumps(description))
    headers = ["-H", f"Authorization: Bearer {people[who].token}", "-H", "Tus-Resumable: 1.0.0"]
    command = [sys.executable, "-m", "schemathesis.cli", "run", "openapi.json", "--url", site.url, *headers]
    done = subprocess.run(
        [*command, *OPTIONS.split(), *choice.split()],
        cwd=tmp_path,
        env=site.environment,
        capture_output=True,
        text=True,
    )
    print(done.stdout)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in site.log
