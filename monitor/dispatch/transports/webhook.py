"""JSON, signed as the Standard Webhooks specification says, so that its libraries can verify it."""

import base64
import hmac
import json
import time

import httpx
from django.core.exceptions import ValidationError

from monitor.dispatch.facts import Facts
from monitor.dispatch.formats.text import timestamp
from monitor.dispatch.layers import properties_of
from monitor.dispatch.models import Delivery, Destination
from monitor.dispatch.transports.errors import DeliveryError

TIMEOUT_S = 10


def check(destination: Destination) -> None:
    try:
        url = httpx.URL(destination.url)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or " " in destination.url:
        raise ValidationError({"url": "A webhook's address is https://HOST/PATH, or http:// on a network you trust."})


def send(delivery: Delivery) -> None:
    body = json.dumps(_payload(delivery), default=timestamp).encode()
    message_id, now = f"msg_{delivery.uid.hex}", str(int(time.time()))
    key = base64.b64decode(delivery.destination.signing_secret.removeprefix("whsec_"))
    signature = hmac.digest(key, f"{message_id}.{now}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Emberwatch",
        "webhook-id": message_id,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    # Streamed so that the answer's body, which could be endless, is never read. A redirect is a failure.
    with httpx.stream("POST", delivery.destination.url, content=body, headers=headers, timeout=TIMEOUT_S) as response:
        if not response.is_success:
            raise DeliveryError(f"The receiver answered {response.status_code}.")


def _payload(delivery: Delivery) -> dict[str, object]:
    facts = Facts.from_json(delivery.facts) if delivery.facts else None
    return {
        "type": delivery.kind,
        "timestamp": delivery.created_at,
        "subject": delivery.subject,
        "title": delivery.title,
        "text": delivery.body,
        "incident": facts
        and {**properties_of(facts), "outline": facts.outline, "spot": facts.spot and facts.spot._asdict()},
    }
