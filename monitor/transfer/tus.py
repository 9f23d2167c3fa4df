"""tus 1.0, with creation, expiration and termination. What arrived before a link broke is kept."""

import base64
import re
from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

import pydantic
from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.http import http_date
from ninja import Router
from ninja.errors import HttpError, ValidationError

from monitor.accounts.auth import SENDERS, ApiRequest
from monitor.accounts.gate import streamed_body
from monitor.accounts.models import key_of
from monitor.transfer import resuming
from monitor.transfer.delivery import Delivery
from monitor.transfer.models import Transfer

VERSION = "1.0.0"
CONTENT_TYPE = "application/offset+octet-stream"


def _speaking_tus(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def versioned(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        response = view(request, **kwargs)
        response.headers["Tus-Resumable"] = response.headers["Tus-Version"] = VERSION
        response.headers["Cache-Control"] = "no-store"
        return response

    return versioned


router = Router(tags=["Resumable uploads"], auth=SENDERS)
router.add_decorator(_speaking_tus, mode="view")


@router.api_operation(["OPTIONS"], "/resumable/")
def capabilities(request: ApiRequest) -> HttpResponse:
    headers = {"Tus-Extension": "creation,expiration,termination", "Tus-Max-Size": settings.MAX_VIDEO_BYTES}
    return HttpResponse(status=204, headers=headers)


@router.post("/resumable/")
def create(request: ApiRequest) -> HttpResponse:
    """`Upload-Metadata` takes `filename` and the fields of an upload."""
    _check_version(request)
    metadata = request.headers.get("Upload-Metadata", "")
    transfer = resuming.begin(request.auth, _number(request, "Upload-Length"), metadata, _read(metadata)[1])
    location = reverse("api:transfer", args=[transfer.id])
    return JsonResponse({}, status=201, headers={"Location": location, **_progress(transfer, 0)})


@router.api_operation(["HEAD"], "/resumable/{transfer_id}", url_name="transfer")
def offset(request: ApiRequest, transfer_id: UUID) -> HttpResponse:
    transfer = _find(request, transfer_id)
    received = resuming.offset_of(transfer, request.auth, *_read(transfer.metadata))
    metadata = {"Upload-Metadata": transfer.metadata} if transfer.metadata else {}
    return HttpResponse(headers={"Upload-Length": transfer.length, **metadata, **_progress(transfer, received)})


@router.patch("/resumable/{transfer_id}")
def append(request: ApiRequest, transfer_id: UUID) -> HttpResponse:
    """The answer to the last bytes carries `Upload-Id`, for `/uploads/{id}`."""
    transfer = _find(request, transfer_id)
    if request.content_type != CONTENT_TYPE:
        raise HttpError(415, f"The Content-Type must be {CONTENT_TYPE}.")
    start, chunks = _number(request, "Upload-Offset"), streamed_body(request)
    received = resuming.append(transfer, start, chunks, request.auth, *_read(transfer.metadata))
    return HttpResponse(status=204, headers=_progress(transfer, received))


@router.delete("/resumable/{transfer_id}")
def terminate(request: ApiRequest, transfer_id: UUID) -> HttpResponse:
    resuming.discard(_find(request, transfer_id))
    return HttpResponse(status=204)


def _find(request: ApiRequest, transfer_id: UUID) -> Transfer:
    _check_version(request)
    if not (transfer := Transfer.objects.filter(id=transfer_id, sender=key_of(request.auth)).first()):
        raise HttpError(404, "There is no such resumable upload. Start it again.")
    if transfer.expires_at < timezone.now():
        raise HttpError(410, "This resumable upload has expired. Start it again.")
    return transfer


def _check_version(request: HttpRequest) -> None:
    if request.headers.get("Tus-Resumable") != VERSION:
        raise HttpError(412, f"Send the header Tus-Resumable: {VERSION}.")


def _number(request: HttpRequest, header: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", value := request.headers.get(header, "")):
        raise HttpError(400, f"{header} must be a number of bytes.")
    return int(value)


def _read(metadata: str) -> tuple[str, Delivery]:
    """The file's name, and its fields."""
    pairs = [pair.strip().partition(" ") for pair in metadata.split(",")]
    try:
        values = {key: base64.b64decode(value, validate=True).decode() for key, _, value in pairs}
    except ValueError as error:
        raise HttpError(400, "Each value in Upload-Metadata must be UTF-8 text in Base64.") from error
    try:
        fields = Delivery.model_validate(values)
    except pydantic.ValidationError as error:
        raise ValidationError([{**each, "loc": ("header", *each["loc"])} for each in error.errors()]) from error
    return "".join(filter(str.isprintable, re.split(r"[/\\]", values.get("filename", ""))[-1])) or "file", fields


def _progress(transfer: Transfer, received: int) -> dict[str, Any]:
    if transfer.upload_id:
        return {"Upload-Offset": received, "Upload-Id": transfer.upload_id}
    return {"Upload-Offset": received, "Upload-Expires": http_date(transfer.expires_at.timestamp())}
