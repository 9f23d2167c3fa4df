import re

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from monitor import urls
from tests.people import enrolled
from tests.site import PATIENCE_S

LEAVERS = ["viewer-revoked", "viewer-retired", "viewer-deleted", "viewer-signed-out"]


@pytest.fixture(scope="module")
def people(site):
    return enrolled(site, "drone", "viewer", "operator", "admin", *LEAVERS)


def opens(site, headers):
    try:
        with site.socket(headers=headers):
            return True
    except InvalidStatus as refusal:
        return {403: False}[refusal.response.status_code]


def test_there_is_one_socket(site, people):
    assert [str(each.pattern) for each in urls.sockets] == [r"^ws/live/?$"]
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"{site.url.replace('http', 'ws')}/ws/other", additional_headers=people["admin"].bearer, proxy=None)


def test_only_people_may_listen_and_a_cookie_only_from_our_own_page(site, people):
    assert (opens(site, {}), opens(site, people["drone"].bearer)) == (False, False)
    for role in ("viewer", "operator", "admin"):
        cookie = people[role].cookie
        assert (opens(site, people[role].bearer), opens(site, cookie)) == (True, True)
        assert not opens(site, {"Cookie": cookie["Cookie"]})
        for origin in ("null", "http://127.0.0.1:1", f"{site.url}@127.0.0.1:1"):
            assert not opens(site, cookie | {"Origin": origin})
        assert not opens(site, cookie | {"Origin": "null", "Authorization": "Bearer wrong"})


def test_an_open_socket_closes_with_its_token_its_user_or_its_login(site, people):
    def as_admin(path, **form):
        return site.http.request("POST" if form else "GET", f"/admin/{path}", data=form, headers=people["admin"].cookie)

    def id_in(page, text):
        row = next(row for row in as_admin(page).text.split("<tr") if text in row)
        return re.search(r'name="_selected_action" value="(\d+)"', row)[1]

    revoked, retired, deleted, signed_out = (people[name] for name in LEAVERS)
    ending = [revoked.bearer, retired.bearer, retired.cookie, deleted.bearer, deleted.cookie, signed_out.cookie]
    *sockets, staying = [site.socket(headers=headers).__enter__() for headers in (*ending, revoked.cookie)]

    as_admin("accounts/token/", action="revoke", _selected_action=id_in("accounts/token/", LEAVERS[0]))
    as_admin(f"accounts/user/{id_in('accounts/user/', LEAVERS[1])}/change/", username=LEAVERS[1], role="viewer")
    as_admin(f"accounts/user/{id_in('accounts/user/', LEAVERS[2])}/delete/", post="yes")
    site.http.post("/logout/", headers=signed_out.cookie)

    for socket in sockets:
        with pytest.raises(ConnectionClosed, match="4401"):
            socket.recv(PATIENCE_S)
    with staying:
        assert staying.ping().wait(PATIENCE_S)
    assert site.request("POST", "uploads", revoked.token, content=bytes(200_000)).status_code == 401
