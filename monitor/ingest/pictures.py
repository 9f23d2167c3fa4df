"""Frames and their files. Nothing in storage is served except through here."""

from io import BytesIO
from uuid import UUID

from django.conf import settings
from django.core.files import File
from django.db.models.fields.files import FieldFile
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Router
from ninja.errors import HttpError
from PIL import Image

from inference.media.frame import Frame as Still
from inference.media.still import open_still
from monitor.accounts.auth import UserRequest
from monitor.ingest.api import find_upload
from monitor.ingest.models import Frame
from monitor.ingest.schemas import FrameOut
from monitor.system.database import lend_connection
from monitor.system.download import download
from monitor.system.memo import Memo
from monitor.system.storage import storage

router = Router(tags=["Frames"])

THUMBNAIL_SIDE, PICTURE_SIDE, FULL_SIDE = 320, 1920, 8192
KEPT_AN_HOUR = {"Cache-Control": "private, max-age=3600"}

_thumbnails = Memo(256)  # every console asks for that of a new alert


@router.get("/frames/{frame_id}")
def frame(request: UserRequest, frame_id: int) -> FrameOut:
    return FrameOut.of(get_object_or_404(Frame.objects.select_related("upload__drone", "upload__user"), id=frame_id))


@router.get("/frames/{frame_id}/picture", url_name="picture")
def picture(request: UserRequest, frame_id: int, thumbnail: bool = False, full: bool = False) -> HttpResponse:
    """An upright JPEG that any browser can show: 1920 pixels on its long side, or 320, or up to 8192."""
    found = _find(frame_id)
    if thumbnail:  # by name, which an expired picture loses, and which unlike an id is never given out again
        jpeg = _thumbnails.get(found.still.name, lambda: _render(found, THUMBNAIL_SIDE))
    else:
        jpeg = _render(found, FULL_SIDE if full else PICTURE_SIDE)
    return HttpResponse(jpeg, "image/jpeg", headers=KEPT_AN_HOUR)


@router.get("/frames/{frame_id}/temperatures")
def temperatures(request: UserRequest, frame_id: int) -> HttpResponse:
    """Celsius as little-endian 32-bit floats, row by row, at the size that the frame's `thermal` gives."""
    thermal = _decode(_find(frame_id)).thermal
    if not thermal or thermal.celsius is None:
        raise HttpError(404, "This picture holds no temperatures.")
    return HttpResponse(thermal.celsius.astype("<f4").tobytes(), "application/octet-stream", headers=KEPT_AN_HOUR)


@router.get("/uploads/{upload_id}/file", url_name="original")
def original(request: UserRequest, upload_id: UUID) -> HttpResponseBase:
    """The file exactly as it was sent, or the `Range` of it that a video player asks for."""
    upload = find_upload(request.auth, upload_id)
    lend_connection()
    content_type = "video/mp4" if str(upload.file.name).endswith((".mp4", ".mov")) else "application/octet-stream"
    return download(_open(upload.file), upload.name, content_type, request.headers.get("Range", ""))


def _find(frame_id: int) -> Frame:
    found = get_object_or_404(Frame.objects.select_related("upload"), id=frame_id)
    lend_connection()
    return found


def _render(found: Frame, side: int) -> bytes:
    still = _decode(found)
    image = Image.fromarray(still.crop((0, 0, *still.size_wh), side))
    image.thumbnail((side, side), Image.Resampling.BILINEAR)
    image.save(encoded := BytesIO(), "JPEG", quality=88)
    return encoded.getvalue()


def _decode(found: Frame) -> Still:
    # Only files that an analyser has already decoded unharmed have a frame, so it is safe to decode them here.
    with _open(found.still) as file:
        return open_still(file.read(), modality=found.upload.fields.modality, max_pixels=settings.MAX_STILL_PIXELS)


def _open(stored: FieldFile) -> "File[bytes]":
    if not stored:
        raise HttpError(404, "No picture is kept of a clear frame of video, or of one that has expired.")
    try:
        return storage.open(str(stored))
    except FileNotFoundError as error:
        raise HttpError(404, "The file is missing from the server's storage.") from error
