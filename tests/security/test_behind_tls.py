"""With an https address. Requests go to loopback, with the headers that a proxy adds or without them."""

import json

import pytest

from tests.apps.scenes import jpeg
from tests.people import enrolled

PUBLIC_URL = "https://localhost:8443"
ENVIRONMENT = {
    "EMBERWATCH_PUBLIC_URL": PUBLIC_URL,
    "EMBERWATCH_LOG_JSON": "true",
    "EMBERWATCH_LOG_UPLOADS": "true",
    "EMBERWATCH_SECRET_KEY": "a key that is long and varied enough: 0123456789 bcdfghjklmnpqrstvwxz",
    "FORWARDED_ALLOW_IPS": "127.0.0.2",  # as when nobody has told the server where its proxy is
}
PROXIED = {"Host": "localhost:8443", "X-Forwarded-Proto": "https"}


@pytest.fixture(scope="module")
def people(site):
    return enrolled(site, "drone", "viewer")


def test_djangos_deployment_checks_pass_with_the_key_that_the_site_makes(site, monkeypatch):
    monkeypatch.delitem(site.environment, "EMBERWATCH_SECRET_KEY")
    assert "no issues (2 silenced)" in site.run("check", "--deploy", "--fail-level", "WARNING")


def test_plain_http_is_sent_to_the_public_address_and_the_proxy_is_not(site):
    assert site.http.get("/login/?next=/wall/").headers["Location"] == f"{PUBLIC_URL}/login/?next=/wall/"
    page = site.http.get("/login/", headers=PROXIED)
    assert (page.status_code, page.headers["Strict-Transport-Security"]) == (200, "max-age=31536000")
    assert "; Secure" in page.headers["Set-Cookie"]


def test_health_checks_scrapers_and_exercises_still_work_beside_the_proxy(site, people):
    assert [site.http.get(path).status_code for path in ("/livez", "/healthz")] == [200, 503]
    assert site.http.get("/metrics", headers=people["viewer"].bearer).status_code == 200
    assert site.upload(jpeg(), people["drone"].token)


def test_no_secret_reaches_the_log(site, people):
    drone, viewer = people["drone"], people["viewer"]
    setup = site.run("shell", "-c", "from monitor.accounts.links import *; print(first_admin_path())").split()[-1]
    for link in (setup, viewer.link):
        assert site.http.post(link, headers=PROXIED).status_code == 403
        assert site.http.get(f"{link}more", headers=PROXIED).status_code == 404
    login = {"username": "viewer", "password": "a mistyped password"}
    assert site.http.post("/login/", data=login, headers=viewer.cookie | PROXIED | {"Origin": PUBLIC_URL}).is_success
    assert site.http.get("/lab/", headers=viewer.cookie | PROXIED).status_code == 403
    assert site.request("GET", f"incidents?token={drone.token}", drone.token).status_code == 403
    assert site.request("GET", "incidents", f"{drone.token}x").status_code == 401

    messages = [json.loads(line)["message"] for line in site.log.splitlines()]
    assert {"Not Found: /setup/…", "Not Found: /password/…", "Forbidden: /api/v1/incidents"} <= set(messages)
    links = [link.split("/")[-2] for link in (setup, viewer.link)]
    for secret in (*links, drone.token, viewer.session, login["password"], ENVIRONMENT["EMBERWATCH_SECRET_KEY"]):
        assert secret not in site.log
