"""Messages on their way to real servers."""

import base64
import hashlib
import hmac
import ssl
import subprocess
from io import BytesIO

import pytest
from lxml import html
from PIL import Image

from monitor.dispatch import courier, duties
from monitor.dispatch.models import Delivery
from monitor.incidents import actions
from monitor.ingest.health import Fault
from tests.apps.scenes import ground, seen, under_the_drone
from tests.dispatch.schemas import HOSTILE


def cancel(incident, operator, reason="Dust"):
    actions.claim(incident, operator)
    actions.judge(incident, operator, "false_alarm", reason)


def test_all_three_get_every_message_in_order_after_being_down(
    mailbox, hook, tak, destination_for, sight, step, operator
):
    for receiver in (mailbox, hook, tak):
        destination_for(receiver)
    fire = sight(seen(ground()))
    step()
    cancel(fire, operator)
    step()
    assert duties.undelivered() == 0
    step(minutes=3)
    assert duties.undelivered() == 6
    assert all(delivery.error for delivery in Delivery.objects.all())

    for receiver in (mailbox, hook, tak):
        receiver.up()
    step(minutes=1)
    step(minutes=1)
    titles = [f"Incident {fire.id}: UNCONFIRMED fire", f"Incident {fire.id}: CANCELLED, false alarm"]
    assert [mail["Subject"] for mail in mailbox.received] == [f"DELAYED. {title}" for title in titles]
    assert [message.json["title"] for message in hook.received] == titles
    assert [event.find("detail/contact").get("callsign") for event in tak.received] == titles
    assert len({event.get("uid") for event in tak.received}) == 1
    assert (duties.undelivered(), set(Delivery.objects.values_list("state", "error"))) == (0, {("sent", "")})


def test_a_webhook_is_signed_as_standard_webhooks_says(hook, destination_for, sight, step):
    destination = destination_for(hook.up())
    sight(seen(ground()))
    step()
    (message,) = hook.received
    signed = f"{message.headers['webhook-id']}.{message.headers['webhook-timestamp']}.".encode() + message.body
    digest = hmac.new(base64.b64decode(destination.signing_secret[6:]), signed, hashlib.sha256).digest()
    assert message.headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"


@pytest.mark.parametrize("status", [302, 500])
def test_a_refused_message_holds_back_only_its_own_incident(hook, destination_for, sight, step, operator, status):
    destination_for(hook.up())
    first = sight(seen(ground()))
    hook.answer = lambda payload: status if payload["incident"]["id"] == first.id else 200
    step()
    cancel(first, operator)
    second = sight(seen(ground(5000)), at_s=1)
    step()
    assert [message.json["incident"]["id"] for message in hook.received] == [second.id]
    errors = [delivery.error for delivery in Delivery.objects.order_by("id")]
    assert errors == [f"The receiver answered {status}.", "Waiting for an earlier message.", ""]


def test_a_destination_has_one_courier_until_that_ones_lease_runs_out(hook, destination_for, sight, step):
    destination_for(hook.up())
    sight(seen(ground()))
    duties.write_messages([])
    (dead,) = courier.claim_due()
    step(seconds=courier.LEASE.seconds - 5)
    assert hook.received == []
    step(seconds=6)
    sight(seen(ground(5000)), at_s=1)
    duties.write_messages([])
    courier.deliver(dead)
    assert len(hook.received) == 1


def test_a_slow_courier_keeps_its_lease(hook, destination_for, sight, step, monkeypatch):
    destination_for(hook.up())
    sight(seen(ground()))
    duties.write_messages([])
    monkeypatch.setattr(courier, "_running", set(courier.claim_due()))
    for _ in range(4):
        step(seconds=courier.LEASE.seconds / 2)
        courier.start_due()
    assert hook.received == []


def test_an_email_carries_the_picture(mailbox, destination_for, sight, step):
    destination_for(mailbox.up(), wants_pictures=True)
    sight(seen(ground()))
    step()
    (picture,) = [part for part in mailbox.received[0].walk() if part.get_filename()]
    assert Image.open(BytesIO(picture.get_payload(decode=True))).format == "JPEG"


def test_names_and_reasons_stay_text_in_every_message(
    mailbox, hook, tak, destination_for, drone, sight, step, operator
):
    drone.name = HOSTILE[:80]
    drone.save()
    for receiver in (mailbox, hook, tak):
        destination_for(receiver.up())
    destination_for(mailbox, url=f"{mailbox.url}&format=html")
    fire, silent = sight(seen(ground())), Fault(key="silent:1", text=f"{drone.name} has gone silent", notifies=True)
    step(silent)
    cancel(fire, operator, HOSTILE)
    step(silent, seconds=6)

    texts = [message.json["text"] for message in hook.received]
    texts += [event.findtext("detail/remarks") for event in tak.received]
    pages = []
    for mail in mailbox.received:
        assert (mail["To"], mail["Bcc"]) == ("duty@example.org", None)
        if markup := mail.get_body(["html"]):
            pages.append(html.fromstring(markup.get_content()))
        else:
            texts.append(mail.get_content().replace("\r\n", "\n"))
    assert len(texts) == 9
    assert [(page.find(".//script"), "alert(1)" in page.text_content()) for page in pages] == [(None, True)] * 3
    for text in texts:
        assert "<script>alert(1)</script>" in text
        assert all(line.isprintable() and not line.startswith("Bcc") for line in text.split("\n"))


def test_a_chat_message_disguises_no_link_and_calls_no_room(hook, destination_for, drone, sight, step):
    drone.name = "[map](x) @channel <!here>"
    drone.save()
    hook.up().answer = lambda payload: 200
    destination_for(hook, kind="apprise", url=f"mmost://{hook.address}/token?image=no")
    sight(seen(ground()))
    step()
    text = hook.received[0].json["text"]
    assert "39.20000" in text.replace("\\", "")
    assert [markup for markup in ("[map](x)", "@channel", "!here") if markup in text] == []


@pytest.mark.parametrize(
    ("kind", "url"),
    [
        ("webhook", "http://user:s3cret@{}/s3cret?key=s3cret"),
        ("apprise", "json://user:s3cret@{}/s3cret"),
        ("apprise", "mailto://user:s3cret@{}?from=a@example.org"),
        ("tak", "tls://{}?password=s3cret"),
    ],
)
def test_an_address_stays_out_of_the_logs(hook, destination_for, sight, step, caplog, kind, url):
    destination_for(hook, kind=kind, url=url.format(hook.address))
    sight(seen(ground()))
    step()
    assert "did not reach" in caplog.text
    assert "s3cret" not in caplog.text + Delivery.objects.get().error


def test_tak_is_never_given_the_drone_as_the_fire_and_a_live_marker_is_refreshed(
    tak, destination_for, sight, step, operator
):
    destination_for(tak.up())
    actions.claim(fire := sight(seen(under_the_drone())), operator)
    actions.judge(fire, operator, "wildfire")
    step()
    step(minutes=61)
    assert [event.get("type") for event in tak.received] == ["b-m-p-s-p-op"] * 2
    assert tak.received[0].find("detail/contact").get("callsign").startswith("Drone, NOT the fire.")


def test_tak_over_tls_needs_both_certificates(tak, destination_for, tmp_path):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    making = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=takserver -passout pass:atakatak"
    subprocess.run([*making.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tak.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate)
    tak.tls.load_cert_chain(certificate, key, "atakatak")
    tak.tls.verify_mode = ssl.CERT_REQUIRED
    url, pem = f"{tak.up().url}?name=takserver&password=atakatak", certificate.read_text()

    def attempt(**fields):
        return courier.send_test(destination_for(tak, url=url, **fields))

    assert "CERTIFICATE_VERIFY_FAILED" in attempt().error
    assert attempt(tls_authority=pem).state == "dropped"
    assert attempt(tls_authority=pem, tls_identity=pem + key.read_text()).state == "sent"
    assert [event.get("type") for event in tak.received] == ["b-t-f"]
