"""The audit log. It watches requests, so that a new action in the admin or the lab is recorded without asking."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.admin.models import LogEntry
from django.db.models import Max
from django.http import HttpRequest, HttpResponseBase

from monitor.accounts.models import AuditEntry

COMMAND_LINE = "(command line)"  # no user can have this name
WATCHED = ("/admin/", "/lab/")


def record(who: object, what: str) -> None:
    AuditEntry.objects.create(who=str(who), what=what.replace("\0", ""))


class AuditTrail:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if request.method != "POST" or not request.path.startswith(WATCHED) or not request.user.is_staff:
            return self._get_response(request)
        who, said_before = str(request.user), len(_unread(request))
        history = LogEntry.objects.filter(user=request.user.pk).select_related("content_type").order_by("id")
        latest = history.aggregate(id=Max("id"))["id"] or 0

        response = self._get_response(request)

        changes = [_in_words(entry) for entry in history.filter(id__gt=latest)]
        if not changes and response.status_code == 302:  # else only a form was shown, with its errors
            changes = [_outcome(request, _unread(request)[said_before:], response["Location"])]
        for what in changes:
            record(who, what)
        return response


def _in_words(entry: LogEntry) -> str:
    subject = f"{entry.content_type.name if entry.content_type else ''} “{entry.object_repr}”"
    if entry.is_change():
        return f"{subject[0].upper()}{subject[1:]}: {entry.get_change_message()}"
    return f"{'Added' if entry.is_addition() else 'Deleted'} {subject}."


def _outcome(request: HttpRequest, said: list[Any], next_page: str) -> str:
    failed = any(message.level >= messages.ERROR for message in said)
    result = " ".join(map(str, said)) or f"See {next_page}"
    return f"{request.path}{' failed' if failed else ''}: {result}"


def _unread(request: HttpRequest) -> list[Any]:
    storage: Any = messages.get_messages(request)
    was_used, found = storage.used, list(storage)
    storage.used = was_used  # or looking would count as showing them
    return found
