import json
import zipfile
from datetime import timedelta
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from monitor.incidents.models import Incident, Zone, review_list
from tests.apps.scenes import NOON, ORIGIN, bearing, ground, report, seen, under_the_drone

SQUARE = [ORIGIN.at(east, north)[::-1] for east, north in ((-200, -200), (200, -200), (200, 200), (-200, 200))]
RING = [*SQUARE, SQUARE[0]]
POLYGON = {"type": "Polygon", "coordinates": [RING]}
GEOJSON = json.dumps(
    {
        "type": "FeatureCollection",
        "features": [{"type": "Feature", "properties": {"Name": "Brûlé"}, "geometry": POLYGON}],
    },
    ensure_ascii=False,
)
KML = f"""<kml xmlns="http://www.opengis.net/kml/2.2"><Folder><Placemark><name>Brûlé</name><Polygon><outerBoundaryIs>
<LinearRing><coordinates>{" ".join(f"{lon}, {lat},0" for lon, lat in RING)}</coordinates></LinearRing>
</outerBoundaryIs></Polygon></Placemark></Folder></kml>"""


def terms(**changes):
    return {"kind": "planned_burn", "starts_at": NOON, "expires_at": timezone.now() + timedelta(hours=1), **changes}


def kmz():
    with zipfile.ZipFile(content := BytesIO(), "w") as archive:
        archive.writestr("doc.kml", KML)
    return content.getvalue()


@pytest.fixture
def client(client_of, operator):
    return client_of(operator)


@pytest.fixture
def zone(client):
    return client.post("/api/v1/zones", terms(name="Unit 4", corners=SQUARE), "application/json").json()


@pytest.mark.parametrize(
    ("place", "status"),
    [
        (ground(100, error_m=90), "silenced"),
        (ground(100, error_m=110), "new"),
        (ground(300), "new"),
        (under_the_drone(), "new"),
        (bearing((0, 0), (0, 100)), "new"),
        (None, "new"),
    ],
)
def test_a_zone_silences_only_a_whole_error_circle_and_hides_nothing(client, drone, zone, place, status):
    report(drone, seen(place, "smoke"))
    assert [each["status"] for each in client.get("/api/v1/snapshot").json()["incidents"]] == [status]


def test_a_burn_that_reaches_the_edge_alarms(drone, zone):
    report(drone, seen(ground(100), radius_m=20))
    report(drone, seen(ground(150), radius_m=60), at_s=5)
    assert (Incident.objects.get().status, Incident.objects.get().alarm_reason) == ("new", "unzoned")


def test_weak_smoke_outside_a_zone_does_not_vanish_into_the_burn(drone, zone):
    report(drone, seen(ground(150), "smoke"))
    report(drone, seen(ground(280), "smoke", weak=True), at_s=5)
    assert review_list().count() == 1
    report(drone, seen(ground(280), "smoke", weak=True), at_s=9)
    assert Incident.objects.filter(status="new").exists()


def test_fire_alarms_before_a_zone_starts(drone, zone):
    report(drone, seen(ground()), at_s=-60)
    assert Incident.objects.get().status == "new"


@pytest.mark.parametrize("how", ["ended", "expired"])
def test_fire_alarms_once_its_zone_is_over(client, drone, zone, how):
    report(drone, seen(ground()))
    if how == "ended":
        client.post(f"/api/v1/zones/{zone['id']}/end")
    else:
        Zone.objects.update(expires_at=timezone.now())
    report(drone, seen(ground()), at_s=5)
    assert (Incident.objects.get().status, client.get("/api/v1/zones").json()) == ("new", [])


@pytest.mark.parametrize(
    "content",
    [
        GEOJSON.encode(),
        GEOJSON.encode("utf-8-sig"),
        GEOJSON.encode("utf-16"),
        KML.encode(),
        KML.encode("utf-16"),
        kmz(),
    ],
    ids=["geojson", "with a BOM", "in UTF-16", "kml", "kml in UTF-16", "kmz"],
)
def test_an_imported_zone_is_the_drawn_one(client, zone, content):
    (imported,) = client.post("/api/v1/zones/import", terms(file=SimpleUploadedFile("a", content))).json()
    assert (imported["name"], imported["area"]) == ("Brûlé", zone["area"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("[1]", "cannot be read"),
        ("<kml>", "cannot be read"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><kml>&b;</kml>', "cannot be read"),
        ("PK, but no archive", "archive"),
        ({"type": "Point", "coordinates": [1, 2]}, "no inside"),
        ({"type": "Polygon", "coordinates": [[[0, 0], [1, 1], [1, 0], [0, 1], [0, 0]]]}, "crosses itself"),
        ({"type": "Polygon", "coordinates": [[[5e5, 4e6], [5.1e5, 4e6], [5e5, 4.1e6], [5e5, 4e6]]]}, "WGS84"),
        ({"type": "Polygon", "coordinates": [[[0, 0], [9, 0], [0, 9], [0, 0]]]}, "over the limit"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(client, content, cause):
    file = SimpleUploadedFile("burns.txt", (content if isinstance(content, str) else json.dumps(content)).encode())
    response = client.post("/api/v1/zones/import", terms(file=file))
    assert (response.status_code, Zone.objects.count()) == (422, 0)
    assert cause in response.json()["detail"]


@pytest.mark.parametrize("days", [-1, 400])
def test_a_zone_must_expire_within_a_year(client, days):
    drawn = terms(corners=SQUARE, expires_at=timezone.now() + timedelta(days=days))
    assert "expire" in client.post("/api/v1/zones", drawn, "application/json").json()["detail"]
