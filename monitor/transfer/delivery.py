"""A file that has wholly arrived, by either road, becomes an upload, and is ticked off its card if it has one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from django.conf import settings
from django.core.files import File
from django.db import transaction
from ninja import Field
from ninja.errors import HttpError

from inference.media.errors import UnreadableMedia
from monitor.accounts.models import Principal, key_of
from monitor.ingest.fields import Priority, UploadFields
from monitor.ingest.intake import accept, accept_sidecar
from monitor.ingest.models import Upload
from monitor.transfer.models import Card, CardFile


class Delivery(UploadFields):
    card_file: int | None = Field(None, ge=1, lt=2**63, description="Which file of a card this is")

    def is_bulk(self, size: int) -> bool:
        """As far as can be told before the file is looked at."""
        hinted = self.priority == Priority.BULK if self.priority else bool(self.card_file)
        return hinted or size > settings.MAX_STILL_BYTES


def card_file_of(sender: Principal, fields: Delivery) -> CardFile | None:
    if not fields.card_file:
        return None
    own = CardFile.objects.select_related("card").filter(card__sender=key_of(sender))
    if not (entry := own.filter(id=fields.card_file).first()):
        raise HttpError(422, "card_file: there is no such file on any card of yours.")
    if entry.sidecar and not entry.sidecar.upload and not entry.sidecar.problem:
        raise HttpError(409, f"Send this video's telemetry first: {entry.sidecar.path}")
    return entry


@contextmanager
def noting_refusal(entry: CardFile | None) -> Iterator[None]:
    try:
        yield
    except UnreadableMedia as error:
        if entry:
            CardFile.objects.filter(id=entry.id, upload=None).update(problem=str(error), failed_at_sender=False)
        raise


def deliver(sender: Principal, file: "File[bytes]", fields: Delivery, sidecar: Upload | None = None) -> Upload:
    if not (entry := card_file_of(sender, fields)):
        return accept(sender, file, fields, sidecar)
    card, file.name = entry.card, PurePosixPath(entry.path).name or "file"
    defaults = {"archive": card.archive, "mode": card.mode, "flight": card.flight, "priority": Priority.BULK}
    whole = UploadFields.model_validate(defaults | fields.model_dump(exclude_none=True))
    with noting_refusal(entry):
        if entry.is_telemetry:
            upload = accept_sidecar(sender, file)
        else:
            upload = accept(sender, file, whole, entry.sidecar.upload if entry.sidecar else sidecar)
    _tick_off(entry, upload)
    return upload


@transaction.atomic
def _tick_off(entry: CardFile, upload: Upload) -> None:
    """Judged from what is stored, so that a file which is sent again after a crash is not its own duplicate."""
    card = Card.objects.select_for_update().get(id=entry.card_id)
    is_duplicate = upload.received_at < card.created_at or upload.card_files.exists()
    changes = {"upload": upload, "is_duplicate": is_duplicate, "is_skipped": False, "problem": ""}
    CardFile.objects.filter(id=entry.id).exclude(upload=upload).update(**changes)
