import re
from datetime import timedelta
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import get_resolver
from django.utils import timezone

from monitor.accounts.links import first_admin_path
from monitor.accounts.models import LoginAttempt, Token, User
from monitor.api import api
from monitor.incidents.models import Incident, review_list
from monitor.transfer.models import Card, CardFile
from tests.apps.scenes import ground, jpeg, report, seen

PEOPLE, OPERATORS = {"viewer", "operator", "admin"}, {"operator", "admin"}
SENDERS = {"drone", *OPERATORS}
ALLOWED = {
    "POST /uploads": SENDERS,
    "GET /uploads/{upload_id}": {"drone", *PEOPLE},
    "POST /uploads/{upload_id}/retry": SENDERS,
    "POST /uploads/{upload_id}/dismiss": OPERATORS,
    "GET /uploads/{upload_id}/file": PEOPLE,
    "GET /frames/{frame_id}": PEOPLE,
    "GET /frames/{frame_id}/picture": PEOPLE,
    "GET /frames/{frame_id}/temperatures": PEOPLE,
    "GET /incidents": PEOPLE,
    "GET /incidents/{incident_id}": PEOPLE,
    "GET /incidents/export": PEOPLE,
    "GET /incidents/{incident_id}/export": PEOPLE,
    "GET /incidents/{incident_id}/sightings": PEOPLE,
    "GET /incidents/{incident_id}/filmstrip": PEOPLE,
    "GET /incidents/{incident_id}/record": PEOPLE,
    **{
        f"POST /incidents/{{incident_id}}/{step}": OPERATORS
        for step in ("claim", "judge", "close", "pin", "notes", "merge", "split", "undo")
    },
    "POST /frames/{frame_id}/incident": OPERATORS,
    "GET /zones": PEOPLE,
    **dict.fromkeys(["POST /zones", "POST /zones/import", "POST /zones/{zone_id}/end"], OPERATORS),
    "POST /drones/{drone_id}/landed": OPERATORS,
    "GET /review": PEOPLE,
    "POST /sightings/{sighting_id}/escalate": OPERATORS,
    "POST /sightings/{sighting_id}/dismiss": OPERATORS,
    "GET /snapshot": PEOPLE,
    "GET /status": PEOPLE,
    "POST /telemetry": {"drone"},
    "POST /cards": SENDERS,
    "GET /cards/{card_id}": {"drone", *PEOPLE},
    "GET /cards/{card_id}/files": {"drone", *PEOPLE},
    "POST /cards/{card_id}/files/{file_id}/unreadable": SENDERS,
    **dict.fromkeys(["OPTIONS /resumable/", "POST /resumable/"], SENDERS),
    **{f"{method} /resumable/{{transfer_id}}": SENDERS for method in ("HEAD", "PATCH", "DELETE")},
    **dict.fromkeys(["GET /maps", "GET /maps/{map_id}/file", "GET /hillshade/{zoom}/{x}/{y}", "GET /coverage"], PEOPLE),
    **dict.fromkeys(["GET /wall", "GET /figures", "GET /flights", "GET /flights/{flight_id}"], PEOPLE),
    **{f"GET /flights/{{flight_id}}/{part}": PEOPLE for part in ("frames", "mop-up", "mop-up/export")},
    **{f"{method} /flights/{{flight_id}}/hotspots/{{number}}/done": OPERATORS for method in ("POST", "DELETE")},
    "POST /exercise": OPERATORS,
    "DELETE /exercise": OPERATORS,
}
EVERYONE = {"anonymous", "drone", *PEOPLE}
ADMINS_ONLY = ("/admin/", "/lab/")
PAGES = {
    **dict.fromkeys(["/login/", "/logout/", "/setup/<token>/", "/password/<uidb64>/<token>/"], EVERYONE),
    **dict.fromkeys(["/livez", "/healthz", "/api/v1/"], EVERYONE),
    **dict.fromkeys(["/api/v1/docs", "/api/v1/openapi.json"], EVERYONE - {"anonymous"}),
    **dict.fromkeys(["/", "/wall/", "/history/", "/charts/", "/flights/", "/metrics"], PEOPLE),
    **dict.fromkeys(["/flights/<int:flight_id>/", "/flights/<int:flight_id>/mop-up/"], PEOPLE),
    **dict.fromkeys(["/incidents/<int:incident_id>/report/", "/frames/<int:frame_id>/boxed.jpg"], PEOPLE),
}
ADMITTED = {200, 301, 302, 403, 404, 405, 503}  # 403 for what no admin may do, such as adding to the audit log
ABSENT = 9999
PASSWORDS = dict.fromkeys(["password1", "password2"], "a long walk in the hills")


def signed_in(user):
    client = Client(enforce_csrf_checks=True)
    client.force_login(user)
    return client


def routes(patterns=None, prefix="/"):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(each.pattern)
        yield from routes(each.url_patterns, route) if hasattr(each, "url_patterns") else [route]


def audience_of(route):
    """A page must be in the table, unless it lies under a prefix that is all for admins."""
    return {"admin"} if route.startswith(ADMINS_ONLY) else PAGES[route]


def test_every_route_has_a_stated_audience():
    paths = api.get_openapi_schema()["paths"]
    described = {f"{method.upper()} {path.removeprefix('/api/v1')}" for path in paths for method in paths[path]}
    assert described == set(ALLOWED)
    others = {route for route in routes() if re.sub(r"<(\w+:)?(\w+)>", r"{\2}", route) not in paths}
    assert {route for route in others if not route.startswith(ADMINS_ONLY)} == set(PAGES)


@pytest.fixture
def ids(drone, monkeypatch):
    monkeypatch.setattr("monitor.exercise.api.launch", lambda address: None)
    frame = report(drone, seen(ground()))
    report(drone, seen(ground(9000), weak=True))
    ids = {"upload_id": frame.upload_id, "frame_id": frame.id, "drone_id": drone.id, "zone_id": 1}
    ids |= {"incident_id": Incident.objects.get().id, "sighting_id": review_list().get().id}
    ids |= {"card_id": Card.objects.create(sender=frame.sender).id, "file_id": 1, "transfer_id": frame.upload_id}
    return ids | {"flight_id": frame.upload.flight_id, "number": 1, "map_id": 1, "zoom": 0, "x": 0, "y": 0}


@pytest.fixture
def caller(drone, client_of):
    def caller(who, by="token"):
        if who == "anonymous":
            return Client()
        owner = drone if who == "drone" else User.objects.get_or_create(username=who, role=who)[0]
        if by == "token" or who == "drone":
            return client_of(owner)
        (client := Client()).force_login(owner)
        return client

    return caller


@pytest.mark.parametrize(
    ("who", "by"), [*((who, "token") for who in sorted(EVERYONE)), *((who, "cookie") for who in sorted(PEOPLE))]
)
def test_each_api_route_admits_only_its_audience(who, by, caller, ids):
    client = caller(who, by)
    for route, audience in ALLOWED.items():
        method, path = route.format(**ids).split()
        status = client.generic(method, f"/api/v1{path}").status_code
        assert status in (
            {200, 202, 204, 404, 409, 412, 422} if who in audience else {401} if who == "anonymous" else {403}
        ), route


@pytest.mark.parametrize("who", sorted(EVERYONE))
def test_each_page_admits_only_its_audience(who, caller, ids):
    client = caller(who, "cookie")
    client.handler.enforce_csrf_checks = False  # or that refusal would hide a missing guard
    pages = [route for route in routes() if route in PAGES or route.startswith(ADMINS_ONLY)]
    for route in sorted(pages, key=lambda route: route.endswith("logout/")):
        path = re.sub(r"\^?\(\?P<\w+>.*\)", "accounts", route).removesuffix("$")
        path = re.sub(r"<(?:\w+:)?(\w+)>", lambda name: str(ids.get(name[1], ABSENT)), path)
        for method in ["GET"] if route.endswith("logout/") else ["GET", "POST"]:
            response = client.generic(method, path)
            to_login = response.get("Location", "").startswith(("/login/", "/admin/login/"))
            to_index = (route, response.get("Location")) == ("/admin/logout/", "/admin/")
            turned_away = to_login or to_index or response.status_code in (401, 403)
            if who in audience_of(route):
                assert (to_login, response.status_code in ADMITTED) == (False, True), (method, path)
                assert response.status_code != 403 or route.startswith("/admin/"), (method, path)
            else:
                assert turned_away or (method, response.status_code) == ("POST", 405), (method, path)


def test_a_token_opens_no_page_of_the_admin_or_the_lab(caller):
    for path in ADMINS_ONLY:
        assert caller("admin").get(path, follow=True).request["PATH_INFO"] == "/login/"


def test_only_admins_reach_the_admin_and_a_demotion_takes_effect(operator):
    admin = User.objects.create(username="chief", role="admin")
    client = signed_in(admin)
    for page in ("", "accounts/user/", "accounts/user/add/", f"accounts/user/{admin.id}/change/", "accounts/token/"):
        assert client.get(f"/admin/{page}").status_code == 200
    admin.role = "operator"
    admin.save()
    assert client.get("/admin/", follow=True).status_code == 403


def test_the_api_docs_load_nothing_from_outside(operator):
    page = signed_in(operator).get("/api/v1/docs").text
    assert "/static/" in page
    assert not re.search(r'(src|href)="(https?:)?//', page)


def test_a_drone_reaches_nothing_of_anothers(client_of, drone, other_drone, ids):
    own, tus = client_of(drone), {"Tus-Resumable": "1.0.0"}
    card = own.post("/api/v1/cards", {"name": "a", "files": [{"path": "a.jpg", "size": 9}]}, "application/json").json()
    begun = own.post("/api/v1/resumable/", headers={**tus, "Upload-Length": "9"})["Location"]
    ids |= {"card_id": card["id"], "file_id": CardFile.objects.get().id, "transfer_id": begun.rpartition("/")[2]}

    def status(client, route):
        method, path = route.format(**ids).split()
        return client.generic(method, f"/api/v1{path}", '{"reason": "a"}', "application/json", headers=tus).status_code

    for route in [route for route, audience in ALLOWED.items() if "drone" in audience and "{" in route]:
        assert status(client_of(other_drone), route) == 404, route
        assert status(own, route) != 404, route
    form = {"file": SimpleUploadedFile("a.jpg", jpeg()), "card_file": ids["file_id"]}
    assert "any card of yours" in client_of(other_drone).post("/api/v1/uploads", form).text


def test_a_cookie_needs_its_csrf_token_to_change_anything(operator, ids):
    client = signed_in(operator)
    token = client.get("/").cookies["csrftoken"].value
    for route in ALLOWED:
        method, path = route.format(**ids).split()
        if method not in ("GET", "HEAD", "OPTIONS"):
            for headers in ({}, {"X-CSRFToken": token, "Origin": "http://127.0.0.1:1"}, {"Authorization": "Basic a"}):
                assert "CSRF" in client.generic(method, f"/api/v1{path}", headers=headers).text, route
    claim = f"/api/v1/incidents/{ids['incident_id']}/claim"
    assert client.post(claim, headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert client.post(claim, headers={"X-CSRFToken": token}).status_code == 200


def test_a_token_is_kept_only_as_a_hash_and_ends_when_revoked_or_retired(drone, client):
    revoked, retired = Token.issue(drone), Token.issue(drone)
    assert revoked not in str(list(Token.objects.values()))
    client.force_login(User.objects.create(username="chief", role="admin"))
    client.post("/admin/accounts/token/", {"action": "revoke", "_selected_action": Token.objects.earliest("id").id})

    refusal = Client().post("/api/v1/uploads", headers={"Authorization": f"Bearer {revoked}"})
    assert (refusal.status_code, refusal.json()["detail"]) == (401, "The token is wrong or has been revoked.")
    assert Token.owner_of(retired) == drone
    drone.is_active = False
    drone.save()
    assert Token.owner_of(retired) is None


def test_the_first_admin_link_cannot_be_forged_or_used_twice(client):
    link = first_admin_path()
    assert client.get(link[:-3] + "xx/").status_code == 404
    assert client.post(link, {"username": "chief", **PASSWORDS}).status_code == 302
    assert (User.objects.get().role, first_admin_path()) == ("admin", None)

    User.objects.update(role="viewer")
    assert Client().post(link, {"username": "second", **PASSWORDS}).status_code == 404


def test_enrolling_prints_the_token_last_and_refuses_a_taken_name():
    call_command("add_user", "duty", "--role", "operator", stdout=(printed := StringIO()))
    user = Token.owner_of(printed.getvalue().splitlines()[-1])
    assert (user.role, user.has_usable_password()) == ("operator", False)
    with pytest.raises(CommandError, match="already exists"):
        call_command("add_user", "duty")


def test_guessing_is_stopped_without_locking_the_owner_out_elsewhere(operator, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    operator.set_password("right")
    operator.save()

    def attempt(password, address="127.0.0.1"):
        return Client().post("/login/", {"username": "duty", "password": password}, REMOTE_ADDR=address)

    assert all("correct username" in attempt("wrong").text for _ in range(10))
    assert "Too many" in attempt("right").text
    assert attempt("right", "127.0.0.2").status_code == 302
    LoginAttempt.objects.update(at=timezone.now() - timedelta(minutes=6))
    assert attempt("right").status_code == 302


def test_one_address_cannot_try_a_password_on_every_name():
    pages = [Client().post("/login/", {"username": f"user{number}", "password": "a"}).text for number in range(101)]
    assert ["Too many" in page for page in pages] == [False] * 100 + [True]


def test_an_admin_resets_a_password_and_the_audit_log_says_so_without_the_link(operator, client):
    client.force_login(User.objects.create(username="chief", role="admin"))
    page = client.post("/admin/accounts/user/", {"action": "issue_password_links", "_selected_action": operator.id})
    link, owner = re.search(r"/password/[^<]+", page.text)[0], Client()
    owner.post(owner.get(link).url, {f"new_{name}": value for name, value in PASSWORDS.items()})

    assert Client().login(username="duty", password=PASSWORDS["password1"])
    audit = client.get("/admin/accounts/auditentry/").text
    assert ("Issued a new password link" in audit, link in audit) == (True, False)


def test_pages_may_run_no_inline_or_foreign_script_and_reach_only_the_tile_servers(operator, settings):
    settings.BASE_MAP = {"tiles": "", "attribution": ""}
    policy = signed_in(operator).get("/")["Content-Security-Policy"]
    assert policy.startswith("default-src 'self'; connect-src 'self';")
    assert "script-src" not in policy
    settings.BASE_MAP = {"tiles": "http://127.0.0.1:9/{z}/{x}/{y}.png?key=a", "attribution": ""}
    assert "connect-src 'self' http://127.0.0.1:9 " in signed_in(operator).get("/")["Content-Security-Policy"]
