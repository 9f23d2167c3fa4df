"""Every page and list, with a season stored. New routes are found without being listed."""

import re
from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import partial
from urllib.parse import urlencode

from django.urls import URLPattern, URLResolver, get_resolver
from django.utils import timezone

from monitor.bench.client import Client
from monitor.bench.errors import expect
from monitor.bench.rig import Rig
from monitor.bench.site import wait_for
from monitor.bench.stopwatch import Row

NO_PAGE = re.compile(r"logout|/export|^/api/v1/$|openapi\.json|^/admin/.*(<|add/|done/|login/|autocomplete|jsi18n)")
POST_ONLY, LOGIN = 405, "/login/"
QUERIES = {
    "/api/v1/incidents": ["", "?q=tractor", "?q=drone+3", "?q=nowhere", "?verdict=false_alarm", "?offset=<last_page>"],
    "/api/v1/flights": ["?limit=25", "?limit=25&sender=drone:2"],
    "/api/v1/frames/<frame_id>/picture": ["", "?thumbnail=true"],
    "/api/v1/figures": ["?<months>"],
}


def every_page(rig: Rig) -> Iterator[Row]:
    client, season = rig.client, rig.season
    _check_lists(rig)
    asked = {name: client.http.get(path, follow_redirects=True) for name, path in _paths(rig)}
    answers = {name: answer for name, answer in asked.items() if answer.status_code != POST_ONLY}
    expect("Pages that fail", {name: each.status_code for name, each in answers.items() if not each.is_success}, {})
    expect("Pages that ask for a login", [name for name in answers if answers[name].url.path == LOGIN], [LOGIN])
    for name, answer in answers.items():
        timing = rig.repeat(season.incidents, partial(client.request, "GET", str(answer.url)))
        yield Row(name, "stored", timing, is_size_work=False)


def _check_lists(rig: Rig) -> None:
    client, season = rig.client, rig.season
    snapshot = client.get("snapshot")
    expect("The snapshot is full", min(len(snapshot["incidents"]), len(snapshot["review"])) >= season.still_open)
    expect("Matches of a word that is nowhere", client.get("incidents", q="nowhere")["count"], 0)
    newest = client.get("incidents", verdict="false_alarm")["items"]
    word = newest[0]["verdict_reason"].split()[-1]
    wanted = [each["id"] for each in newest if word in each["verdict_reason"]]
    found = client.get("incidents", q=word, limit=len(wanted))["items"]
    expect(f"The newest matches of “{word}”", [each["id"] for each in found], wanted)


def _paths(rig: Rig) -> Iterator[tuple[str, str]]:
    """Each route with its costliest subject. One whose subject a season does not hold is passed over."""
    season, lab, now = rig.season, _start_a_dataset(rig.client), timezone.now()
    subjects = {
        "incident_id": season.largest_incident["id"],
        "frame_id": season.largest_incident["frame_id"],
        "upload_id": season.largest_incident["upload_id"],
        "last_page": max(season.incidents - 100, 0),
        "months": urlencode([("edge", (now + timedelta(days=31 * month)).isoformat()) for month in range(-12, 1)]),
    }
    for route in dict.fromkeys(_routes(get_resolver().url_patterns, "/")):
        flight = {"flight_id": season.mop_up_flight_id if "mop-up" in route else season.longest_flight_id}
        in_lab = {"pk": lab.get(route.partition("<")[0], "<pk>")}
        for name in (route + query for query in QUERIES.get(route, [""])):
            path = name
            for key, value in (subjects | flight | in_lab).items():
                path = path.replace(f"<{key}>", str(value))
            if "<" not in path and not NO_PAGE.search(route):
                yield name, path


def _start_a_dataset(client: Client) -> dict[str, str]:
    """Its id and its job's. It stays empty, since the season's verdicts are all of thermal frames."""
    job = client.submit("/lab/datasets/build", {"new-name": "From verdicts", "new-modality": "rgb"})
    wait_for(lambda: re.search("badge (done|failed)", client.request("GET", job).text), "the lab")
    datasets = re.findall(r"/lab/datasets/(\d+)/", client.request("GET", "/lab/datasets/").text)
    return {"/lab/datasets/": max(datasets, key=int), "/lab/jobs/": job.split("/")[-2]}


def _routes(patterns: Iterable[URLPattern | URLResolver], prefix: str) -> Iterator[str]:
    for each in patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(each.pattern))
        yield from _routes(each.url_patterns, route) if isinstance(each, URLResolver) else [route]
