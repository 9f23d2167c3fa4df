import http.client
import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.shared import sample
from tests.site import next_event, wait_for

ENVIRONMENT = {"EMBERWATCH_ANALYSERS": "2"}
NADIR = {"height_m": 100, "yaw": 0, "pitch": -90, "roll": 0, "hfov": 60}


def test_a_fire_becomes_one_located_incident_on_the_socket(site, fire, new_place):
    place = new_place()
    with site.socket() as socket:
        upload_id = site.upload(fire, **place, **NADIR)
        event = next_event(socket)

    assert (event["type"], event["upload_id"]) == ("incident.opened", upload_id)
    incident = event["incident"]
    assert incident["method"] == "flat"
    assert (incident["lat"], incident["lon"]) == pytest.approx((place["lat"], place["lon"]), abs=1e-3)
    assert site.get("incidents")["items"][0] == incident
    assert site.result(upload_id)["alert"] is True
    assert site.upload(fire, **place, **NADIR) == upload_id


def test_the_server_and_the_command_line_agree(site, fire):
    paths = [fire, sample("field/no_fire/drone-clear_013.jpg"), sample("field/fire/drone-smoke_054.jpg")]
    printed = [json.loads(line) for line in site.run("detect", *paths, "--json").splitlines()]
    frames = [site.get(f"frames/{site.result(site.upload(path))['frame_id']}") for path in paths]

    assert [line["verdict"] for line in printed] == ["alert", "clear", "alert"]
    assert [(f["verdict"], f["detections"]) for f in frames] == [(p["verdict"], p["detections"]) for p in printed]


def test_position_is_read_from_the_file(site):
    upload = site.result(site.upload(sample("drone/stills/dji_phantom4rtk_fc6310r_nadir_resized.jpg")))
    frame = site.get(f"frames/{upload['frame_id']}")
    printed = json.loads(
        site.run("inspect", sample("drone/stills/dji_phantom4rtk_fc6310r_nadir_resized.jpg"), "--json")
    )

    assert (frame["lat"], frame["lon"]) == pytest.approx((printed["lat"], printed["lon"]))
    assert len(frame["footprint"]) >= 4


def test_the_rgb_and_thermal_pictures_of_one_shot_make_one_sighting(site, new_place):
    shot = {**new_place(), "captured_at": "2024-05-01T10:00:00Z"}
    for kind in ("celsius.tiff", "rgb.jpg"):
        upload = site.result(site.upload(sample(f"drone/thermal/flame3_m2ea_willamette_00001.{kind}"), **shot))
        assert upload["alert"]

    incident = site.get("incidents")["items"][0]
    assert (incident["lat"], incident["sighting_count"]) == (shot["lat"], 1)
    assert {"heat"} < set(incident["labels"])
    assert incident["peak_c"] > 400


def test_drones_racing_to_report_one_fire_open_one_incident_in_a_gapless_log(site, fire, new_place):
    place, before = new_place(), site.get("snapshot")["seq"]
    tokens = [site.drone, site.add_drone("Osprey")]
    with site.socket(before) as socket, ThreadPoolExecutor(6) as pool:
        sent = list(pool.map(lambda n: site.upload(fire, tokens[n % 2], **place, flight=f"f{n // 4}"), range(12)))
        events = [next_event(socket) for _ in range(6)]

    assert len(set(sent)) == 6
    assert [event["seq"] for event in events] == list(range(before + 1, before + 7))
    assert [event["type"] for event in events] == ["incident.opened"] + ["incident.updated"] * 5
    assert {event["upload_id"] for event in events} == set(sent)


def test_a_socket_resumes_from_a_number_and_one_from_the_future_is_told_to_reload(site, fire, new_place):
    before = site.get("snapshot")["seq"]
    missed = [site.result(site.upload(fire, **new_place()))["id"] for _ in range(2)]
    with site.socket(before) as socket:
        assert [next_event(socket)["upload_id"] for _ in missed] == missed
    with site.socket(before + 1000) as socket:
        assert next_event(socket)["type"] == "reload"


def test_only_people_may_listen_and_a_cookie_only_from_our_own_page(site):
    link = site.add_user("watcher", "viewer")[1]
    form = site.http.get(link, follow_redirects=True)
    password = dict.fromkeys(["new_password1", "new_password2"], "a long walk in the hills")
    site.http.post(form.url, data={**password, "csrfmiddlewaretoken": site.http.cookies["csrftoken"]})
    cookie = {"Cookie": f"sessionid={site.http.cookies['sessionid']}"}
    site.http.cookies.clear()

    drone, wrong = ({"Authorization": f"Bearer {token}"} for token in (site.drone, "ew_wrong"))
    for headers in ({}, drone, wrong, cookie, {**cookie, "Origin": "http://127.0.0.1:1"}):
        with pytest.raises(InvalidStatus, match="403"):
            site.socket(headers=headers).__enter__()
    with site.socket(headers={**cookie, "Origin": site.url}) as socket:
        site.run("shell", "-c", "User.objects.filter(username='watcher').update(is_active=False)")
        with pytest.raises(ConnectionClosed, match="4401"):
            next_event(socket)


@pytest.mark.parametrize(("known", "status", "cause"), [(False, 401, "token is wrong"), (True, 413, "8 MB")])
def test_a_huge_body_is_refused_before_it_is_sent(site, known, status, cause):
    connection = http.client.HTTPConnection(urlsplit(site.url).netloc)
    headers = {"Authorization": f"Bearer {site.drone if known else 'ew_wrong'}", "Content-Length": str(10**10)}
    connection.request("POST", "/api/v1/uploads", headers=headers)
    response = connection.getresponse()

    assert response.status == status
    assert cause in json.load(response)["detail"]


def test_a_body_of_unstated_length_is_cut_off_at_the_limit(site):
    assert site.request("POST", "uploads", content=(bytes(10**6) for _ in range(9))).status_code == 413


def test_a_truncated_file_fails_with_its_reason_and_the_queue_goes_on(site, fire, new_place):
    broken, whole = site.upload(fire.read_bytes()[:9000]), site.upload(fire, **new_place())

    failed = site.result(broken)
    assert (failed["status"], failed["alert"]) == ("failed", None)
    assert "truncated" in failed["error"]
    assert site.result(whole)["alert"]
    original = site.request("GET", f"uploads/{broken}/file")
    assert original.content == fire.read_bytes()[:9000]


def test_uploads_accepted_while_the_worker_is_down_are_analysed_when_it_returns(site, fire, new_place):
    worker = site.child("worker")
    worker.suspend()
    try:
        waiting = [site.upload(fire, **new_place()) for _ in range(3)]
        wait_for(lambda: not site.is_healthy(), "/healthz to fail")
        assert {site.get(f"uploads/{each}")["status"] for each in waiting} == {"queued"}
    finally:
        worker.kill()

    assert all(site.result(each)["alert"] for each in waiting)
    site.wait_until_healthy()


@pytest.mark.heavy
def test_a_worker_killed_in_the_middle_of_a_file_loses_and_doubles_nothing(site, fire, new_place):
    count = site.get("incidents")["count"]
    wait_for(lambda: len(site.analysers()) == 2, "both analysers")
    for analyser in site.analysers():
        analyser.suspend()
    upload_id = site.upload(fire, **new_place())
    wait_for(lambda: site.get(f"uploads/{upload_id}")["status"] == "analysing")
    site.child("worker").kill()

    assert site.result(upload_id)["alert"]
    incidents = site.get("incidents")
    assert (incidents["count"], incidents["items"][0]["sighting_count"]) == (count + 1, 1)


def test_a_killed_web_server_comes_back(site):
    killed = site.child("web")
    killed.kill()
    wait_for(lambda: site.child("web") not in (None, killed), "a new web server")

    assert site.http.get("/livez").status_code == 200
