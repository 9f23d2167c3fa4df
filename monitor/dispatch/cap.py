"""The Common Alerting Protocol, 1.2.

A receiver drops an identifier that it has seen, and applies an update only to the messages that it refers to. So each
different content is recorded as an edition, with an identifier of its own.
"""

import hashlib
from datetime import UTC
from itertools import pairwise
from urllib.parse import urlsplit
from xml.etree.ElementTree import Element

from django.conf import settings

from monitor.dispatch import wording
from monitor.dispatch.facts import Facts, Standing, facts_about
from monitor.dispatch.formats.features import polygons_of
from monitor.dispatch.formats.markup import add, document
from monitor.dispatch.models import CapEdition
from monitor.ingest.models import Realm
from monitor.live import log

SEVERITIES = {"low": "Minor", "medium": "Moderate", "high": "Severe"}
# Any other is Unknown. CAP's Possible would claim that a fire is less likely than not.
CERTAINTIES = {
    **dict.fromkeys([Standing.CONFIRMED, Standing.OUT], "Observed"),
    **dict.fromkeys([Standing.FALSE_ALARM, Standing.KNOWN_BURN], "Unlikely"),
}
CANCELLED = (Standing.FALSE_ALARM, Standing.KNOWN_BURN, Standing.CLOSED)


@log.locked()
def alert(incident_id: int) -> bytes:
    facts = facts_about(incident_id)
    info = _info(facts)
    *earlier, edition = _editions(facts, hashlib.sha256(document(info)).hexdigest())
    sender = urlsplit(settings.PUBLIC_URL).hostname or "emberwatch"

    root = Element("alert", xmlns="urn:oasis:names:tc:emergency:cap:1.2")
    add(root, "identifier", _identifier(facts, edition))
    add(root, "sender", sender)
    add(root, "sent", _sent(edition))
    add(root, "status", "Exercise" if facts.realm == Realm.EXERCISE else "Actual")
    add(root, "msgType", "Cancel" if edition.cancels else "Update" if earlier else "Alert")
    add(root, "scope", "Restricted")
    add(root, "restriction", "For fire agencies. Not a public warning.")
    if facts.realm == Realm.EXERCISE:
        add(root, "note", "Emberwatch exercise. There is no fire.")
    if earlier:
        add(root, "references", " ".join(f"{sender},{_identifier(facts, old)},{_sent(old)}" for old in earlier))
    add(root, "incidents", facts.uid)
    root.append(info)
    return document(root)


def _info(facts: Facts) -> Element:
    info = Element("info")
    add(info, "category", "Fire")
    add(info, "event", "Wildfire" if facts.standing in (Standing.CONFIRMED, Standing.OUT) else "Possible wildfire")
    burning = facts.standing.is_live or facts.standing == Standing.MERGED
    add(info, "urgency", "Immediate" if burning and facts.realm != Realm.ARCHIVE else "Past")
    add(info, "severity", SEVERITIES[facts.severity])
    add(info, "certainty", CERTAINTIES.get(facts.standing, "Unknown"))
    add(info, "headline", wording.headline(facts))
    add(info, "description", wording.description(facts))
    if link := wording.link(facts):
        add(info, "web", link)
    area = add(info, "area")
    add(area, "areaDesc", wording.position(facts))
    for outer, *_ in polygons_of(facts.outline):
        add(area, "polygon", " ".join(f"{lat:.6f},{lon:.6f}" for lon, lat in outer))
    for lat, lon, error_m in filter(None, [facts.place and (*facts.place, facts.error_m or 0), facts.spot]):
        add(area, "circle", f"{lat:.6f},{lon:.6f} {error_m / 1000:.3f}")
    return info


def _editions(facts: Facts, digest: str) -> list[CapEdition]:
    """The present one, after those that it refers to. Only what was sent can be cancelled, and a fire that returns
    after that is a new alert: a receiver has nothing left to update.
    """
    editions = list(CapEdition.objects.filter(incident=facts.id).order_by("id"))
    if not editions or editions[-1].digest != digest:
        cancels = bool(editions) and facts.standing in CANCELLED
        editions.append(CapEdition.objects.create(incident_id=facts.id, digest=digest, cancels=cancels))
    returns = [at for at, (old, new) in enumerate(pairwise(editions), 1) if old.cancels and not new.cancels]
    return editions[max(returns, default=0) :]


def _identifier(facts: Facts, edition: CapEdition) -> str:
    return f"{facts.uid}.{edition.id}"


def _sent(edition: CapEdition) -> str:
    return f"{edition.sent_at.astimezone(UTC):%Y-%m-%dT%H:%M:%S}-00:00"  # CAP's own spelling of UTC
