"""Whatever a person typed, made harmless as text."""

import re
from datetime import UTC, datetime

from monitor.dispatch.formats.features import Value

# What XML forbids, what terminals obey, and the marks that would show the digits of a position in another order.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def one_line(text: str) -> str:
    """So that a name cannot start a line, or a mail header, of its own."""
    return text if text.isprintable() else " ".join(printable(text).split())


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def as_text(value: Value) -> str:
    match value:
        case str():
            return one_line(value)
        case None:
            return ""
        case bool():
            return str(value).lower()
        case datetime():
            return timestamp(value)
    return str(value)
