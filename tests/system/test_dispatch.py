"""Notifications through the real processes, with a second scheduler beside the one that `up` runs."""

import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.dispatch.receivers import Hook, Mailbox, Tak
from tests.dispatch.schemas import valid
from tests.site import wait_for
from tests.system.console import serious_faults

pytestmark = pytest.mark.heavy

NOTE = "=1+1 <img src=x onerror=alert(1)>\nsecond line"


@pytest.fixture
def admin(console):
    return console("admin")


@pytest.fixture
def receivers():
    with ExitStack() as stack:
        yield [stack.enter_context(kind()) for kind in (Mailbox, Hook, Tak, Hook)]


@pytest.fixture
def _second_scheduler(site):
    with site.started("scheduler") as said:
        yield
        said()  # fails if it has ended


def add_destination(page, site, name, receiver):
    page.goto(f"{site.url}/admin/dispatch/destination/add/")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Kind").select_option(receiver.kind)
    page.get_by_label("Address").fill(receiver.url)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("was added successfully")).to_be_visible()
    page.goto(f"{site.url}/admin/dispatch/destination/")


def act(site, incident, action, **body):
    body["version"] = site.get(f"incidents/{incident}")["version"]
    site.request("POST", f"incidents/{incident}/{action}", json=body).raise_for_status()


@pytest.mark.usefixtures("_second_scheduler")
def test_each_message_arrives_once_through_outages_and_beside_a_hung_receiver(site, admin, receivers, fire, new_place):
    mailbox, hook, tak, hung = receivers
    released, calls = threading.Event(), []
    hung.up().answer = lambda payload: calls.append(payload) or (released.wait() and 200)
    for name, receiver in zip(["Mail", "Hook", "Map", "Hung"], receivers, strict=True):
        add_destination(admin, site, name, receiver)

    def heard(count):
        wait_for(lambda: all(len(each.received) >= count for each in (mailbox, hook, tak)), f"message {count}")

    def refusals():
        admin.reload()
        return admin.get_by_text("Connection refused").count() + admin.get_by_text("Connection error").count()

    site.result(site.upload(fire, **new_place()))
    wait_for(lambda: refusals() == 3 and calls, "the first attempts")
    for receiver in (mailbox, hook, tak):
        receiver.up()
    heard(1)
    incident = hook.received[0].json["incident"]["id"]
    act(site, incident, "claim")
    act(site, incident, "judge", verdict="wildfire")
    heard(2)
    act(site, incident, "pin", lat=39.25, lon=-8.45, error_m=30)
    heard(3)
    assert hung.received == []
    released.set()

    worker = site.child("worker")
    worker.suspend()
    try:
        heard(4)
    finally:
        worker.resume()
    titles = [f"Incident {incident}: {words}" for words in ("UNCONFIRMED fire", *["CONFIRMED wildfire"] * 2)]
    assert [mail["Subject"] for mail in mailbox.received] == [*titles, "Emberwatch FAULT"]
    assert [message.json["title"] for message in hook.received] == [*titles, "Emberwatch FAULT"]
    assert [event.get("type") for event in tak.received] == ["b-m-p-s-p-op"] * 2 + ["a-n-X-i-f-w", "b-t-f"]
    assert "No worker is running" in hook.received[3].json["text"]
    assert Hook.secret not in site.log

    admin.get_by_role("row", name="Mail").get_by_role("button", name="Send a test").click()
    expect(admin.get_by_text("The test was handed to Mail")).to_be_visible()
    assert mailbox.received[-1]["Subject"] == "TEST from Emberwatch"

    act(site, incident, "notes", text=NOTE)
    cap = valid("cap", site.request("GET", f"incidents/{incident}/export", params={"format": "cap"}).content)
    assert cap.findtext(".//circle") == "39.250000,-8.450000 0.030"
    admin.goto(f"{site.url}/incidents/{incident}/report/")
    expect(admin.get_by_text("N 39° 15.000′ W 008° 27.000′")).to_be_visible()  # noqa: RUF001
    expect(admin.get_by_role("img", name="Pin")).to_be_visible()
    assert admin.locator(".typed").last.inner_text() == f"Note: {NOTE}"
    admin.wait_for_function("() => document.querySelector('.pictures img').naturalWidth > 0")
    assert serious_faults(admin) == []
