from uuid import UUID

import ninja
from django.conf import settings
from ninja import File, Form, Router, UploadedFile
from ninja.errors import HttpError

from monitor.accounts.auth import ANYONE, OPERATORS, SENDERS, ApiRequest, UserRequest
from monitor.accounts.models import Principal, User
from monitor.ingest import queue
from monitor.ingest.fields import UploadFields
from monitor.ingest.intake import accept
from monitor.ingest.models import Upload
from monitor.ingest.schemas import Accepted, Problem, UploadOut

router = Router(tags=["Uploads"])


@router.post("/uploads", auth=SENDERS, response={202: Accepted, frozenset({401, 403, 413, 422, 507}): Problem})
def upload(request: ApiRequest, file: File[UploadedFile], fields: Form[UploadFields]) -> ninja.Status[Accepted]:
    """Sends a JPEG, PNG, TIFF or WebP picture. Fields take precedence over the file's EXIF and XMP.

    202 means that it is stored and will be analysed. The same sender, bytes and fields get the same id again.
    """
    if len(request.FILES.getlist("file")) > 1:
        raise HttpError(422, "Send one file in each request.")
    if (file.size or 0) > settings.MAX_STILL_BYTES:
        raise HttpError(413, f"The file is over the limit of {settings.MAX_STILL_BYTES / 1e6:g} MB.")
    return ninja.Status(202, Accepted(id=accept(request.auth, file, fields).id))


@router.get("/uploads/{upload_id}", auth=ANYONE)
def upload_status(request: ApiRequest, upload_id: UUID) -> UploadOut:
    return UploadOut.of(find_upload(request.auth, upload_id))


@router.post("/uploads/{upload_id}/retry", auth=SENDERS)
def retry_upload(request: ApiRequest, upload_id: UUID) -> UploadOut:
    if not queue.retry(find_upload(request.auth, upload_id)):
        raise HttpError(409, "Only a failed upload can be retried.")
    return upload_status(request, upload_id)


@router.post("/uploads/{upload_id}/dismiss", auth=OPERATORS)
def dismiss_upload(request: UserRequest, upload_id: UUID) -> UploadOut:
    """Takes a failed upload off the console. The file is kept."""
    found = find_upload(request.auth, upload_id)
    if not queue.dismiss(found, request.auth):
        raise HttpError(409, "This upload is not on the list of failures.")
    return UploadOut.of(found)


def find_upload(asker: Principal, upload_id: UUID) -> Upload:
    """A drone sees only its own."""
    uploads = Upload.objects.all() if isinstance(asker, User) else asker.uploads.all()
    if not (found := uploads.select_related("drone", "user").filter(id=upload_id).first()):
        raise HttpError(404, "There is no such upload.")
    return found
