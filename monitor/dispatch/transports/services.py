"""Email, SMS and chat, through Apprise."""

import logging
import re
from datetime import timedelta
from typing import TYPE_CHECKING

from django.core.exceptions import ValidationError
from django.db import connection
from django.utils import timezone

from monitor.dispatch import wording
from monitor.dispatch.evidence import boxed_picture
from monitor.dispatch.models import Delivery, Destination
from monitor.dispatch.transports.errors import DeliveryError

if TYPE_CHECKING:
    from apprise import Apprise

logging.getLogger("apprise").propagate = False  # its warnings may quote an address; they go to the delivery log instead

# A call to a whole room or to someone by id, and a disguised link. Some chats read these even in plain text.
CHAT_MARKUP = re.compile(r"[@!](?=(?:everyone|here|channel|room|all)\b|\S.*>)|\](?=\()", re.IGNORECASE)
LATE = timedelta(minutes=2)
TONES: dict[str, str] = {
    Delivery.Kind.ALERT: "failure",
    Delivery.Kind.ESCALATION: "failure",
    Delivery.Kind.UPDATE: "warning",
    Delivery.Kind.FAULT: "warning",
}


def check(destination: Destination) -> None:
    if sum(len(service) // (service.retry + 1) for service in _apprise(destination)) > 1:
        raise ValidationError(
            {"url": "Give each recipient a destination, or use a mailing list: a retry would tell them all again."}
        )


def send(delivery: Delivery) -> None:
    from apprise.attachment.memory import AttachMemory

    apprise, picture = _apprise(delivery.destination), _picture(delivery)
    connection.close()  # finding the picture took it from the pool again
    body = CHAT_MARKUP.sub(r"\g<0> ", delivery.body)
    late = timezone.now() - delivery.created_at > LATE
    result = apprise.notify(
        title=f"DELAYED. {delivery.title}" if late else delivery.title,
        body=f"{body}\nWritten at {wording.moment(delivery.created_at)}." if late else body,
        body_format="text",  # which makes Apprise escape it for services that read HTML or Markdown
        notify_type=TONES.get(delivery.kind, "info"),
        attach=AttachMemory(picture, name="evidence.jpg", mimetype="image/jpeg") if picture else None,
    )
    if not result:
        raise DeliveryError(" ".join(entry.message for entry in result.logs()) or "The service did not accept it.")


def _picture(delivery: Delivery) -> bytes | None:
    """On the first attempt only, in case the picture is what the service refuses."""
    wanted = delivery.destination.wants_pictures and delivery.kind != Delivery.Kind.CANCELLATION
    return boxed_picture(delivery.facts["frame_id"]) if wanted and delivery.facts and not delivery.attempts else None


def _apprise(destination: Destination) -> "Apprise":
    from apprise import Apprise, AppriseAsset  # late: most processes never send anything

    # With no image addresses, which would have each reader's app fetch an icon from Apprise's site.
    # With no overall deadline, after which Apprise would report a failure and yet go on sending. Its sockets time out.
    asset = AppriseAsset(
        app_id="Emberwatch", app_desc="Emberwatch", app_url="", image_url_mask="", image_url_logo="", service_timeout=0
    )
    if not (apprise := Apprise(asset=asset)).add(destination.url):
        raise ValidationError({"url": "This is not an address that Apprise knows, such as mailtos://… or twilio://…"})
    return apprise
