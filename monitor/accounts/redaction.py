"""Django logs the path of a request that fails, and the path of a one-time link is a password."""

import logging
import re

_LINK = re.compile(r"(/setup/|/password/)[^\s'\"]+")


def hide_links(record: logging.LogRecord) -> bool:
    if record.name.startswith("django."):
        record.msg, record.args = _LINK.sub(r"\1…", record.getMessage()), None
        record.__dict__.pop("request", None)  # a JSON line would carry its path and query
    return True
