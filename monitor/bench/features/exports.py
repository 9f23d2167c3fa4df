"""All of a season's incidents in each format, one incident in the formats for one, and the whole site."""

import csv
import json
from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from zipfile import ZipFile

from monitor.bench.errors import expect
from monitor.bench.rig import Rig
from monitor.bench.stopwatch import Row, once

INCIDENTS_IN: dict[str, Callable[[bytes], int]] = {
    "csv": lambda file: len(list(csv.DictReader(file.decode("utf-8-sig").splitlines()))),
    "geojson": lambda file: len({feature["properties"]["id"] for feature in json.loads(file)["features"]}),
    "kml": lambda file: file.count(b"<Placemark>"),
    "kmz": lambda file: ZipFile(BytesIO(file)).read("doc.kml").count(b"<Placemark>"),
    "gpx": lambda file: file.count(b"<wpt ") + _left_out_of_gpx(file),
}


def every_format(rig: Rig) -> Iterator[Row]:
    client, season = rig.client, rig.season
    for name, count in INCIDENTS_IN.items():
        ask = partial(client.request, "GET", "/api/v1/incidents/export", params={"format": name})
        expect(f"Incidents in the {name}", count(ask().content), season.incidents)
        yield Row(f"All as {name}", "incidents", rig.repeat(season.incidents, ask))
    incident = season.largest_incident
    for name, position in {"cap": "<circle>{lat:.6f},{lon:.6f} ", "cot": 'lat="{lat:.6f}" lon="{lon:.6f}"'}.items():
        ask = partial(client.request, "GET", f"/api/v1/incidents/{incident['id']}/export", params={"format": name})
        expect(f"The {name} holds the position", position.format(**incident) in ask().text)
        yield Row(f"One as {name}", "stored", rig.repeat(season.incidents, ask), is_size_work=False)


def backup(rig: Rig) -> Iterator[Row]:
    season = rig.season
    with once(season.incidents) as timing:
        printed = rig.site.run("backup", rig.new_folder() / "backup")
    expect("It holds a row for each frame", int(printed.split()[2]) > season.frames)
    yield Row("Of a running site", "incidents", timing)


def _left_out_of_gpx(file: bytes) -> int:
    names = file.partition(b"Left out for want of a position: ")[2].partition(b"</desc>")[0]
    return len(names.split(b"; ")) if names else 0
