import csv
import json
from dataclasses import replace
from datetime import datetime
from io import BytesIO, StringIO
from zipfile import ZipFile

import pytest
from lxml import html
from PIL import Image

from monitor.dispatch import api, cot
from monitor.dispatch.evidence import boxed_picture
from monitor.dispatch.facts import facts_about
from monitor.dispatch.models import CapEdition
from monitor.exercise.removal import remove_exercises
from monitor.fleet.models import Drone
from monitor.incidents import actions, triage
from monitor.incidents.models import Circle, Incident
from tests.apps.scenes import bearing, ground, report, seen, under_the_drone
from tests.dispatch.schemas import HOSTILE, valid


@pytest.fixture
def export(client_of, operator):
    def export(file_format, incident=None, answer=200, **filters):
        path = f"/api/v1/incidents/{incident.id}/export" if incident else "/api/v1/incidents/export"
        response = client_of(operator).get(path, {"format": file_format, **filters})
        assert response.status_code == answer, response.content
        return response.content

    return export


@pytest.fixture
def every_kind(sight, drone, operator):
    """On the ground, a bearing, under the drone and nowhere; with the worst of names, notes and reasons."""
    drone.name = HOSTILE[:80]
    drone.save()
    places = [ground(), bearing((40_000, 0), (50_000, 0)), under_the_drone(north=30_000), None]
    incidents = [sight(seen(place), at_s=300 * index) for index, place in enumerate(places)]
    actions.claim(incidents[0], operator)
    actions.judge(incidents[0], operator, "wildfire", HOSTILE)
    actions.note(incidents[0], operator, HOSTILE)
    return incidents


def rows_of(content):
    return list(csv.DictReader(StringIO(content.decode("utf-8-sig"))))


def test_every_xml_export_is_valid_and_holds_the_users_markup_as_text(export, every_kind):
    documents = [valid(name, export(name, each)) for name in ("kml", "gpx") for each in (None, every_kind[0])]
    documents += [valid("cap", export("cap", each)) for each in every_kind]
    documents += [valid("cot", export("cot", each)) for each in every_kind[:3]]
    documents.append(valid("kml", ZipFile(BytesIO(export("kmz"))).read("doc.kml")))
    for root in documents:
        text = "".join(root.itertext())
        assert (root.find(".//script"), "alert(1)" in text, "\nBcc" in text) == (None, True, False)
    for balloon in documents[0].iter("description"):
        assert {each.tag for each in html.fragment_fromstring(balloon.text, True).iter()} == {"div", "b", "br"}


def test_csv_has_a_line_for_each_and_no_formula(export, every_kind):
    *_, fire = rows = rows_of(content := export("csv"))
    assert len(content.splitlines()) == 1 + len(rows) == 5
    assert [fire[column][:3] for column in ("seen_by", "verdict_reason", "notes")] == ["'=H"] * 3
    assert (fire["lat"], fire["lon"], fire["error_m"], fire["confirmed"]) == ("39.2", "-8.4", "20.0", "true")
    assert [(row["lat"], bool(row["drone_lat"])) for row in rows[:3]] == [("", False), ("", True), ("", True)]


def test_a_map_marks_the_drone_only_as_the_drone(export, every_kind):
    features = json.loads(export("geojson"))["features"]
    drawn = [(each["geometry"] and each["geometry"]["type"], each["properties"]["name"][:8]) for each in features]
    assert drawn == [
        (None, "Incident"),
        *[("Point", "Drone, N")] * 2,
        ("Point", "Incident"),
        ("MultiPolygon", "Incident"),
    ]
    assert (features[2]["properties"]["lat"], features[2]["properties"]["bearing_deg"]) == (None, 90)
    assert (features[3]["geometry"]["coordinates"], features[3]["properties"]["notes"]) == ([-8.4, 39.2], HOSTILE)
    assert valid("cap", export("cap", every_kind[2])).find(".//circle") is None
    assert b"has no position" in export("cot", every_kind[3], answer=409)


@pytest.mark.parametrize(
    "filters",
    [
        {},
        {"status": ["new", "closed"]},
        {"verdict": "wildfire"},
        {"q": "bcc", "until": "2024-07-01T12:06:00Z"},
        {"realm": "archive"},
    ],
)
def test_the_list_export_takes_the_lists_filters(export, every_kind, client_of, operator, filters):
    listed = client_of(operator).get("/api/v1/incidents", filters).json()["items"]
    assert [int(row["id"]) for row in rows_of(export("csv", **filters))] == [each["id"] for each in listed]


def test_the_list_export_takes_a_fixed_number_of_queries(export, every_kind, django_assert_max_num_queries):
    with django_assert_max_num_queries(6):
        export("geojson")


def test_bad_requests_name_their_cause(export, every_kind, monkeypatch):
    assert b"'geojson'" in export("cap", answer=422)
    assert b"'cap'" in export("pdf", every_kind[0], answer=422)
    export("csv", Incident(id=10**20), answer=404)
    monkeypatch.setattr(api, "MOST_EXPORTED", 3)
    assert b"4 incidents are over the limit of 3" in export("csv", answer=422)


def test_a_kmz_holds_the_pictures_and_survives_a_lost_one(export, sight):
    lost, _ = sight(seen(ground())), sight(seen(ground(5000)), at_s=1)
    lost.frame.upload.file.storage.delete(lost.frame.upload.file.name)
    archive = ZipFile(BytesIO(export("kmz")))
    assert archive.namelist() == ["doc.kml", "pictures/1.jpg"]
    assert Image.open(archive.open("pictures/1.jpg")).format == "JPEG"


def test_a_picture_shows_where_a_person_pointed(drone, operator):
    frame = report(drone)
    plain = boxed_picture(frame.id)
    triage.open_on_frame(frame, operator, "smoke", 500, 400)
    assert boxed_picture(frame.id) != plain


def test_one_incident_comes_with_its_hotspots(export, sight):
    sight(seen(ground(error_m=5), "heat", peak_c=310.0))
    fire = sight(seen(ground(east=60, error_m=5), "heat", peak_c=120.0), at_s=1)
    rows = rows_of(export("csv", fire))
    assert [(row["hotspot"], row["peak_c"]) for row in rows] == [("", "310.0"), ("1", "310.0"), ("2", "120.0")]


def test_cap_updates_and_cancels_what_it_handed_out(export, sight, operator):
    fire = sight(seen(ground()))
    first, again = (valid("cap", export("cap", fire)) for _ in range(2))
    assert first.findtext("identifier") == again.findtext("identifier")
    assert first.findtext(".//circle") == "39.200000,-8.400000 0.020"
    actions.claim(fire, operator)
    actions.judge(fire, operator, "wildfire")
    second = valid("cap", export("cap", fire))
    actions.judge(fire, operator, "false_alarm", "Dust")
    third = valid("cap", export("cap", fire))

    assert [(each.findtext("msgType"), each.findtext(".//certainty")) for each in (first, second, third)] == [
        ("Alert", "Unknown"),
        ("Update", "Observed"),
        ("Cancel", "Unlikely"),
    ]
    referred = [reference.split(",")[1] for reference in third.findtext("references").split()]
    assert referred == [first.findtext("identifier"), second.findtext("identifier")]


def test_cap_cancels_only_what_was_sent_and_alerts_anew_of_a_fire_that_returns(export, sight, operator):
    fire = sight(seen(ground()))
    actions.claim(fire, operator)
    messages = []
    for verdict in ("false_alarm", "known_burn", "wildfire", "false_alarm"):
        actions.judge(fire, operator, verdict, "Looked again")
        messages.append(valid("cap", export("cap", fire)))
    assert [(each.findtext("msgType"), len(each.findtext("references", "").split())) for each in messages] == [
        ("Alert", 0),
        ("Cancel", 1),
        ("Alert", 0),
        ("Cancel", 1),
    ]
    assert [each.findtext(".//urgency") for each in messages] == ["Past", "Past", "Immediate", "Past"]


def test_every_cot_event_of_an_exercise_says_so_and_none_is_stale_before_it_starts(sight):
    drill = sight(seen(ground()), sender=Drone.objects.create(name="Drill", is_exercise=True))
    facts = replace(facts_about(drill.id), spot=Circle(39.21, -8.4, 30))
    for content in (cot.spot_marker(facts), cot.withdrawal(facts), cot.chat("1", "Smoke", facts)):
        event = valid("cot", content)
        assert event.get("opex") == "e"
        assert datetime.fromisoformat(event.get("stale")) >= datetime.fromisoformat(event.get("start"))


def test_an_exercise_says_so_and_can_still_be_removed(export, sight, hook, destination_for, step, chief):
    destination_for(hook)
    drill = sight(seen(ground()), sender=Drone.objects.create(name="Drill", is_exercise=True))
    assert valid("cap", export("cap", drill)).findtext("status") == "Exercise"
    assert valid("cot", export("cot", drill)).get("opex") == "e"
    assert rows_of(export("csv"))[0]["name"].startswith("EXERCISE")
    assert "There is no fire." in chief.get(f"/incidents/{drill.id}/report/").text
    assert (remove_exercises()["incidents"], CapEdition.objects.count()) == (1, 0)
    step()
    assert rows_of(export("csv")) == []


def test_the_report_keeps_text_as_text_and_needs_a_login(every_kind, chief, client):
    for incident in every_kind:
        page = html.fromstring(chief.get(path := f"/incidents/{incident.id}/report/").text).find(".//main")
        assert "<script>alert(1)</script>" in page.text_content()
        assert [script.get("type") for script in page.iter("script")] in ([], ["application/json"])
        assert ("NOT LOCATED" in page.text_content()) == (incident != every_kind[0])
    picture = page.find(".//img").get("src")
    assert chief.get(picture)["Content-Type"] == "image/jpeg"
    assert [client.get(each).status_code for each in (path, picture)] == [302, 302]
