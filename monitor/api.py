"""The HTTP API: each app's router, and how errors are worded."""

import errno
import logging

from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParserError
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, HttpError, ValidationError

from inference.media.errors import UnreadableMedia
from monitor.accounts.auth import VIEWERS, signed_in_or_token, why_unauthenticated
from monitor.accounts.bounded_json import BoundedJson
from monitor.accounts.gate import DATABASE_AWAY, DISK_FULL, RETRY_AFTER_S
from monitor.console.api import router as console
from monitor.dispatch.api import router as dispatch
from monitor.exercise.api import router as exercise
from monitor.history.api import router as history
from monitor.incidents.api import router as incidents
from monitor.incidents.steps import ConflictError
from monitor.incidents.zones.api import router as zones
from monitor.ingest.api import router as uploads
from monitor.ingest.limits import TooLargeError
from monitor.ingest.pictures import router as pictures
from monitor.ingest.telemetry import router as telemetry
from monitor.maps.api import router as maps
from monitor.system.storage import StorageUnavailableError
from monitor.transfer.cards import router as cards
from monitor.transfer.tus import router as resumable
from monitor.transfer.whole import router as whole_files

logger = logging.getLogger(__name__)

MOST_CAUSES = 20

api = NinjaAPI(
    title="Emberwatch",
    version="1",
    description="Send `Authorization: Bearer TOKEN`, or a login cookie. Live events are at `/ws/live?after=SEQ`.",
    urls_namespace="api",
    auth=VIEWERS,
    parser=BoundedJson(),
    docs=Swagger(settings={"validatorUrl": None}),
    docs_decorator=signed_in_or_token,
)
IMAGERY = (whole_files, uploads, resumable, cards, telemetry, pictures)
for router in (*IMAGERY, incidents, zones, dispatch, history, maps, console, exercise):
    api.add_router("", router)


def _error(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    return api.create_response(request, {"detail": detail}, status=status)


def _try_later(request: HttpRequest, detail: str) -> HttpResponse:
    response = _error(request, 503, detail)
    response["Retry-After"] = RETRY_AFTER_S
    return response


@api.exception_handler(AuthenticationError)
def _unauthenticated(request: HttpRequest, error: object) -> HttpResponse:
    response = _error(request, 401, why_unauthenticated(request.headers.get("Authorization", "")))
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(HttpError)
def _refused(request: HttpRequest, error: HttpError) -> HttpResponse:
    if isinstance(error.__cause__, RequestDataTooBig):  # which ninja words as a body that cannot be parsed
        return _excessive(request, error.__cause__)
    return _error(request, error.status_code, str(error))


@api.exception_handler(SuspiciousOperation)
def _excessive(request: HttpRequest, error: SuspiciousOperation) -> HttpResponse:
    return _error(request, 413 if isinstance(error, RequestDataTooBig) else 400, str(error))


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    causes = [
        ": ".join([*map(str, problem["loc"][1:]), problem["msg"].removeprefix("Value error, ")])
        for problem in error.errors[:MOST_CAUSES]
    ]
    return _error(request, 422, "; ".join(causes))


@api.exception_handler(UnreadableMedia)
def _unreadable(request: HttpRequest, error: UnreadableMedia) -> HttpResponse:
    return _error(request, 413 if isinstance(error, TooLargeError) else 422, str(error))


@api.exception_handler(ConflictError)
def _conflict(request: HttpRequest, error: ConflictError) -> HttpResponse:
    return _error(request, 409, str(error))


@api.exception_handler(MultiPartParserError)
def _malformed(request: HttpRequest, error: MultiPartParserError) -> HttpResponse:
    return _error(request, 400, f"The request is not a well-formed multipart form: {error}")


@api.exception_handler(OperationalError)
def _database_away(request: HttpRequest, error: OperationalError) -> HttpResponse:
    logger.error("The database failed: %s", error)
    return _try_later(request, DATABASE_AWAY)


@api.exception_handler(StorageUnavailableError)
def _storage_away(request: HttpRequest, error: StorageUnavailableError) -> HttpResponse:
    logger.error("%s", error)
    return _try_later(request, "The server's storage is unavailable. Send the request again later.")


@api.exception_handler(OSError)
def _disk_full(request: HttpRequest, error: OSError) -> HttpResponse:
    if error.errno != errno.ENOSPC:
        raise error
    return _error(request, 507, DISK_FULL)
