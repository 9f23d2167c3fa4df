"""A resumable upload. Its bytes are in storage and its offset in the database, so any web process can go on with it.

Requests may overlap, as when a client has resumed before the server has noticed the old link die. Both then carry the
same bytes, and the offset only moves forward.
"""

import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from io import BytesIO

from django.utils import timezone
from ninja.errors import HttpError

from inference.media.errors import UnreadableMedia
from inference.media.header import format_of
from inference.media.video.container import HEAD_BYTES, video_format
from monitor.accounts.models import Principal, key_of
from monitor.ingest.limits import check_room, check_size
from monitor.ingest.models import Kind
from monitor.system.database import lend_connection
from monitor.system.storage import storage
from monitor.transfer.delivery import Delivery, card_file_of, deliver, noting_refusal
from monitor.transfer.finishing import finishing
from monitor.transfer.models import Transfer

KEPT_FOR = timedelta(days=7)
STRETCH_S, STRETCH_BYTES = 5, 256 << 20  # the most that is sent again after the server is killed


def begin(sender: Principal, length: int, metadata: str, fields: Delivery) -> Transfer:
    for expired in Transfer.objects.filter(expires_at__lt=timezone.now()):
        discard(expired)
    with noting_refusal(card_file_of(sender, fields)):
        if not length:
            raise UnreadableMedia("The file is empty.")
        check_size(Kind.VIDEO, length)
    check_room(length, is_bulk=fields.is_bulk(length))
    return Transfer.objects.create(
        sender=key_of(sender), length=length, metadata=metadata, expires_at=timezone.now() + KEPT_FOR
    )


def offset_of(transfer: Transfer, sender: Principal, name: str, fields: Delivery) -> int:
    """A client takes a full offset for success, so a file that a crash left whole but unqueued is queued first."""
    if transfer.upload_id or transfer.received < transfer.length:
        return transfer.received
    return append(transfer, transfer.length, [], sender, name, fields)


def append(
    transfer: Transfer, start: int, chunks: Iterable[bytes], sender: Principal, name: str, fields: Delivery
) -> int:
    if start != transfer.received:
        raise HttpError(409, f"Upload-Offset is {start}, and the server has {transfer.received} bytes.")
    if transfer.upload_id:
        return start
    entry = card_file_of(sender, fields)
    try:
        with noting_refusal(entry):
            check_room(transfer.length - start, is_bulk=fields.is_bulk(transfer.length))
            _Body(transfer, chunks, is_telemetry=bool(entry and entry.is_telemetry)).store()
            if transfer.received == transfer.length:
                _finish(transfer, sender, name, fields)
    except UnreadableMedia:
        discard(transfer)
        raise
    except FileNotFoundError as error:
        if Transfer.objects.filter(id=transfer.id, upload__isnull=False).exists():
            raise HttpError(409, "Another request has completed this upload.") from error
        discard(transfer)
        raise HttpError(410, "The server has lost what was sent of this upload. Start it again.") from error
    return transfer.received


def discard(transfer: Transfer) -> None:
    storage.delete_all(transfer.stored_as)
    Transfer.objects.filter(id=transfer.id).delete()


def _finish(transfer: Transfer, sender: Principal, name: str, fields: Delivery) -> None:
    with finishing(transfer):
        transfer.refresh_from_db(fields=["upload"])
        if not transfer.upload_id:
            lend_connection()
            with storage.appended(transfer.stored_as, transfer.length) as file:
                file.name = name
                transfer.upload = deliver(sender, file, fields)
            Transfer.objects.filter(id=transfer.id).update(upload=transfer.upload)
    storage.delete_all(transfer.stored_as)


class _Body:
    def __init__(self, transfer: Transfer, chunks: Iterable[bytes], is_telemetry: bool) -> None:
        self._transfer, self._chunks, self._is_telemetry = transfer, filter(None, chunks), is_telemetry
        self._is_too_long = False

    def store(self) -> None:
        transfer = self._transfer
        lend_connection()
        while not self._is_too_long and (first := next(self._chunks, None)):
            transfer.received = storage.append(transfer.stored_as, transfer.received, self._stretch(first))
            transfer.expires_at = timezone.now() + KEPT_FOR
            row = Transfer.objects.filter(id=transfer.id)
            changes = {"received": transfer.received, "head": transfer.head, "expires_at": transfer.expires_at}
            if not row.filter(received__lt=transfer.received).update(**changes) and not row.filter(upload=None):
                storage.delete_all(transfer.stored_as)
                raise HttpError(409, "Another request has completed or ended this upload.")
            lend_connection()
        if self._is_too_long:
            raise HttpError(400, "The request holds more bytes than Upload-Length allows.")

    def _stretch(self, chunk: bytes | None) -> Iterator[bytes]:
        transfer, until, size = self._transfer, time.monotonic() + STRETCH_S, 0
        while chunk:
            size += len(chunk)
            if transfer.received + size > transfer.length:
                self._is_too_long = True
                return
            if len(transfer.head) < HEAD_BYTES:
                transfer.head = head = (bytes(transfer.head) + chunk)[:HEAD_BYTES]
                if len(head) == HEAD_BYTES:
                    check_size(Kind.TELEMETRY if self._is_telemetry else _kind_of(head), transfer.length)
            yield chunk
            chunk = next(self._chunks, None) if size < STRETCH_BYTES and time.monotonic() < until else None


def _kind_of(head: bytes) -> Kind:
    """From the first bytes, so that a file which will be refused is refused before it has all been sent."""
    if video_format(head):
        return Kind.VIDEO
    format_of(BytesIO(head))
    return Kind.STILL
