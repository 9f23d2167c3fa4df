"""Frames and their files. Nothing under the media folder is served except through here."""

from collections.abc import AsyncIterator
from io import BytesIO
from uuid import UUID

from asgiref.sync import sync_to_async
from django.conf import settings
from django.core.files import File
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from ninja import Router
from ninja.errors import HttpError
from PIL import Image

from inference.media.still import open_still
from monitor.accounts.auth import UserRequest
from monitor.ingest.api import find_upload
from monitor.ingest.models import Frame, Upload
from monitor.ingest.schemas import FrameOut

router = Router(tags=["Frames"])

PICTURE_SIDE, THUMBNAIL_SIDE = 1920, 320
CHUNK_BYTES = 1 << 20


@router.get("/frames/{frame_id}")
def frame(request: UserRequest, frame_id: int) -> FrameOut:
    return FrameOut.of(get_object_or_404(Frame.objects.select_related("upload__drone", "upload__user"), id=frame_id))


@router.get("/frames/{frame_id}/picture", url_name="picture")
def picture(request: UserRequest, frame_id: int, thumbnail: bool = False) -> HttpResponse:
    """An upright JPEG that any browser can show."""
    # Only files that an analyser has already decoded unharmed have a frame, so it is safe to decode them here.
    upload = get_object_or_404(Frame.objects.select_related("upload"), id=frame_id).upload
    with _open(upload) as file:
        still = open_still(file.read(), modality=upload.fields.modality, max_pixels=settings.MAX_STILL_PIXELS)
    side = THUMBNAIL_SIDE if thumbnail else PICTURE_SIDE
    image = Image.fromarray(still.crop((0, 0, *still.size_wh), side))
    image.thumbnail((side, side), Image.Resampling.BILINEAR)
    image.save(encoded := BytesIO(), "JPEG", quality=88)
    return HttpResponse(encoded.getvalue(), "image/jpeg", headers={"Cache-Control": "private, max-age=3600"})


@router.get("/uploads/{upload_id}/file", url_name="original")
def original(request: UserRequest, upload_id: UUID) -> StreamingHttpResponse:
    """The file exactly as it was sent."""
    upload = find_upload(request.auth, upload_id)
    file = _open(upload)

    async def chunks() -> AsyncIterator[bytes]:  # under ASGI, Django would read a plain iterator whole
        with file:
            while chunk := await sync_to_async(file.read)(CHUNK_BYTES):
                yield chunk

    headers = {"Content-Length": file.size, "Content-Disposition": content_disposition_header(True, upload.name)}
    return StreamingHttpResponse(chunks(), "application/octet-stream", headers=headers)


def _open(upload: Upload) -> "File[bytes]":
    try:
        file: File[bytes] = upload.file.open()
    except FileNotFoundError as error:
        raise HttpError(404, "The file is missing from the server's storage.") from error
    return file
