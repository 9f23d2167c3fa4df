"""A file in one request."""

import ninja
from ninja import File, Form, Router, UploadedFile
from ninja.errors import HttpError

from monitor.accounts.auth import SENDERS, ApiRequest
from monitor.ingest.intake import accept_sidecar
from monitor.ingest.limits import check_room
from monitor.ingest.schemas import Accepted, Problem
from monitor.transfer.delivery import Delivery, deliver

router = Router(tags=["Uploads"])


@router.post(
    "/uploads", auth=SENDERS, response={202: Accepted, frozenset({401, 403, 409, 413, 422, 503, 507}): Problem}
)
def upload(
    request: ApiRequest, file: File[UploadedFile], fields: Form[Delivery], telemetry: File[UploadedFile | None] = None
) -> ninja.Status[Accepted]:
    """Sends a JPEG, PNG, TIFF or WebP picture, or an MP4, MOV or TS video with its SRT as `telemetry`.

    Fields take precedence over what the file says. 202 means that it is stored and will be analysed. The same sender,
    bytes and fields get the same id again. A video over the limit for a picture must go by `/resumable/`.
    """
    if len(request.FILES.getlist("file")) > 1:
        raise HttpError(422, "Send one file in each request.")
    check_room(file.size or 0, fields.is_bulk(file.size or 0))
    sidecar = accept_sidecar(request.auth, telemetry) if telemetry is not None else None
    return ninja.Status(202, Accepted(id=deliver(request.auth, file, fields, sidecar).id))
