from uuid import UUID

from ninja import Router
from ninja.errors import HttpError

from monitor.accounts.auth import ANYONE, OPERATORS, SENDERS, ApiRequest, UserRequest
from monitor.accounts.models import Principal, User
from monitor.ingest import failures
from monitor.ingest.models import Upload
from monitor.ingest.schemas import UploadOut

router = Router(tags=["Uploads"])


@router.get("/uploads/{upload_id}", auth=ANYONE)
def upload_status(request: ApiRequest, upload_id: UUID) -> UploadOut:
    return UploadOut.of(find_upload(request.auth, upload_id))


@router.post("/uploads/{upload_id}/retry", auth=SENDERS)
def retry_upload(request: ApiRequest, upload_id: UUID) -> UploadOut:
    if not failures.retry(find_upload(request.auth, upload_id)):
        raise HttpError(409, "Only a failed upload can be retried.")
    return upload_status(request, upload_id)


@router.post("/uploads/{upload_id}/dismiss", auth=OPERATORS)
def dismiss_upload(request: UserRequest, upload_id: UUID) -> UploadOut:
    """Takes a failed upload off the console. The file is kept."""
    found = find_upload(request.auth, upload_id)
    if not failures.dismiss(found, request.auth):
        raise HttpError(409, "This upload is not on the list of failures.")
    return UploadOut.of(found)


def find_upload(asker: Principal, upload_id: UUID) -> Upload:
    """A drone sees only its own."""
    uploads = Upload.objects.all() if isinstance(asker, User) else asker.uploads.all()
    if not (found := uploads.select_related("drone", "user").filter(id=upload_id).first()):
        raise HttpError(404, "There is no such upload.")
    return found
