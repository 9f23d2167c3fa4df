"""The HTTP API: each app's router, and how errors are worded."""

import errno

from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, ValidationError

from inference.media.errors import UnreadableMedia
from monitor.accounts.auth import VIEWERS, signed_in_or_token, why_unauthenticated
from monitor.console.api import router as console
from monitor.incidents.actions import ConflictError
from monitor.incidents.api import router as incidents
from monitor.ingest.api import router as uploads
from monitor.ingest.pictures import router as pictures

api = NinjaAPI(
    title="Emberwatch",
    version="1",
    description="Send `Authorization: Bearer TOKEN`, or a login cookie. Live events are at `/ws/live?after=SEQ`.",
    urls_namespace="api",
    auth=VIEWERS,
    docs=Swagger(settings={"validatorUrl": None}),
    docs_decorator=signed_in_or_token,
)
for router in (uploads, pictures, incidents, console):
    api.add_router("", router)


def _error(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    return api.create_response(request, {"detail": detail}, status=status)


@api.exception_handler(AuthenticationError)
def _unauthenticated(request: HttpRequest, error: object) -> HttpResponse:
    response = _error(request, 401, why_unauthenticated(request.headers.get("Authorization", "")))
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    causes = [
        ": ".join([*map(str, problem["loc"][1:]), problem["msg"].removeprefix("Value error, ")])
        for problem in error.errors
    ]
    return _error(request, 422, "; ".join(causes))


@api.exception_handler(UnreadableMedia)
def _unreadable(request: HttpRequest, error: UnreadableMedia) -> HttpResponse:
    return _error(request, 422, str(error))


@api.exception_handler(ConflictError)
def _conflict(request: HttpRequest, error: ConflictError) -> HttpResponse:
    return _error(request, 409, str(error))


@api.exception_handler(OSError)
def _disk_full(request: HttpRequest, error: OSError) -> HttpResponse:
    if error.errno not in (errno.ENOSPC, errno.EDQUOT):
        raise error
    return _error(request, 507, "The server's disk is full. Keep the file and send it again later.")
