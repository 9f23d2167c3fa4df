import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from shapely import Point
from shapely.geometry import mapping

from monitor.dispatch import courier, duties
from monitor.dispatch.models import Delivery, Destination
from tests.apps.scenes import ORIGIN, ground, seen
from tests.dispatch.schemas import HOSTILE

DESTINATIONS, LOG = "/admin/dispatch/destination/", "/admin/dispatch/delivery/"
FORM = {"name": "Duty", "is_active": "on", "when": "alarm", "min_severity": "low", "escalate_after_min": 5}
AREA = json.dumps(mapping(Point(ORIGIN.lon, ORIGIN.lat).buffer(0.01))).encode()


@pytest.fixture
def save(chief, hook):
    def save(destination=None, **fields):
        path = f"{DESTINATIONS}{destination.id}/change/" if destination else f"{DESTINATIONS}add/"
        return chief.post(path, {**FORM, "kind": "webhook", "url": "" if destination else hook.url, **fields})

    return save


@pytest.mark.parametrize(
    "area",
    [lambda: {"area_file": SimpleUploadedFile("a.geojson", AREA)}, lambda: {"lat": 39.2, "lon": -8.4, "radius_km": 1}],
)
def test_a_new_destination_hears_of_what_is_burning_in_its_area(save, hook, sight, step, area):
    hook.up()
    near, far = sight(seen(ground())), sight(seen(ground(5000)), at_s=1)
    step()
    assert "was added" in save(**area()).text
    step()
    assert [message.json["incident"]["id"] for message in hook.received] == [near.id]
    save(Destination.objects.get(), name="Renamed")
    step()
    assert len(hook.received) == 1
    save(Destination.objects.get(), everywhere="on")
    step()
    assert [message.json["incident"]["id"] for message in hook.received] == [near.id, far.id]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"url": ""}, "Enter the address"),
        ({"url": "ftp://{}/s3cret"}, "address is https://"),
        ({"url": "http://{}/s3cret\nX: y"}, "one line"),
        ({"kind": "apprise", "url": "nothing://s3cret"}, "not an address that Apprise knows"),
        (
            {"kind": "apprise", "url": "mailto://u:s3cret@{}?from=a@example.org&to=b@example.org,c@example.org"},
            "each recipient",
        ),
        ({"kind": "apprise", "url": "json://{}/a, nothing://s3cret"}, "not an address that Apprise knows"),
        ({"kind": "tak", "url": "tcp://s3cret"}, "tls://HOST:8089 or tcp://HOST:8087."),
        ({"kind": "tak", "url": "tls://{}", "tls_identity": "s3cret"}, "must be a certificate and its key"),
        ({"kind": "tak", "url": "tls://{}", "tls_authority": "é"}, "not a certificate in PEM form"),
        ({"kind": "tak", "url": "tcp://{}", "tls_identity": "s3cret"}, "Certificates need"),
        ({"kind": "pigeon"}, "Select a valid choice"),
        ({"lat": 39}, "A circle needs"),
        ({"lat": 39, "lon": 180, "radius_km": 5}, "The circle"),
        ({"lat": 39, "lon": 8, "radius_km": 5, "everywhere": "on"}, "only one of them"),
        ({"area_file": SimpleUploadedFile("a.kml", b"name,lat")}, "cannot be read as GeoJSON or KML"),
    ],
)
def test_a_bad_form_names_the_cause_and_not_the_secret(save, hook, fields, cause):
    page = save(**fields | {"url": fields.get("url", hook.url).format(hook.address)}).text
    assert (cause in page, "s3cret" in page, Destination.objects.count()) == (True, False, 0)


def test_the_test_button_says_what_happened_and_is_not_retried(chief, hook, destination_for, step):
    path = f"{DESTINATIONS}{destination_for(hook).id}/test/"
    assert "Connection refused" in chief.post(path, follow=True).text
    hook.up()
    assert "The test was handed to" in chief.post(path, follow=True).text
    step(minutes=5)
    assert [message.json["type"] for message in hook.received] == ["test"]
    assert chief.get(path).status_code == 405


def test_only_an_admin_can_send_a_test(client, operator, hook, destination_for):
    client.force_login(operator)
    assert client.post(f"{DESTINATIONS}{destination_for(hook).id}/test/", follow=True).status_code == 403
    assert Delivery.objects.count() == 0


def test_no_page_shows_an_address_or_runs_a_name(chief, hook, destination_for, drone, sight, step):
    drone.name = HOSTILE[:80]
    drone.save()
    destination = destination_for(hook, name="<script>alert(1)</script>", tls_identity=hook.secret)
    sight(seen(ground()))
    step()
    own = [f"{DESTINATIONS}{destination.id}/{page}/" for page in ("change", "delete", "history")]
    logs = [f"{LOG}?destination__id__exact={destination.id}", f"{LOG}{Delivery.objects.get().id}/change/"]
    for path in (DESTINATIONS, *own, *logs):
        page = chief.get(path)
        assert (page.status_code, hook.secret in page.text, "<script>alert" in page.text) == (200, False, False), path


def test_a_signing_secret_is_shown_once_and_can_be_replaced(save, chief):
    page, destination = save().text, Destination.objects.get()
    assert destination.signing_secret in page
    assert "whsec_" not in chief.get(f"{DESTINATIONS}{destination.id}/change/").text
    page = chief.post(DESTINATIONS, {"action": "replace_signing_secrets", "_selected_action": destination.id}).text
    assert (Destination.objects.get().signing_secret in page, destination.signing_secret in page) == (True, False)


def test_saving_keeps_the_address_and_a_couriers_lease(save, hook, destination_for, sight):
    destination = destination_for(hook.up())
    sight(seen(ground()))
    duties.write_messages([])
    (lease,) = courier.claim_due()
    assert save(destination).status_code == 302
    courier.deliver(lease)
    assert len(hook.received) == 1


def test_an_admin_can_retry_give_up_and_delete(chief, hook, destination_for, sight, step):
    destination = destination_for(hook)
    first, second = sight(seen(ground())), sight(seen(ground(5000)), at_s=1)
    step()
    step(minutes=4)
    hook.up()
    for action, incident in (("give_up", first), ("retry", second)):
        chief.post(LOG, {"action": action, "_selected_action": Delivery.objects.get(facts__id=incident.id).id})
    step()
    assert [message.json["incident"]["id"] for message in hook.received] == [second.id]
    chief.post(f"{DESTINATIONS}{destination.id}/delete/", {"post": "yes"})
    assert (Destination.objects.count(), Delivery.objects.count()) == (0, 0)
