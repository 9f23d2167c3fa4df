"""The partial file of a resumable upload. A lock on that file keeps two requests from writing it at once."""

import fcntl
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from django.core.files import File
from django.db import connection
from django.utils import timezone
from ninja.errors import HttpError

from inference.media.errors import UnreadableMedia
from inference.media.header import format_of
from inference.media.video.container import HEAD_BYTES, video_format
from monitor.accounts.models import Principal, key_of
from monitor.ingest.limits import check_room, check_size
from monitor.ingest.models import Kind
from monitor.transfer.delivery import Delivery, card_file_of, deliver, noting_refusal
from monitor.transfer.models import Transfer

KEPT_FOR = timedelta(days=7)


class Received(File):  # type: ignore[type-arg]
    def temporary_file_path(self) -> str:
        """Storage moves this second name in place of copying, and the first stays until the upload is committed."""
        path = Path(self.file.name)  # type: ignore[union-attr]
        (second := path.with_suffix(".whole")).unlink(missing_ok=True)
        try:
            second.hardlink_to(path)
        except PermissionError:  # exFAT has no links
            shutil.copyfile(path, second)
        return str(second)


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
    if transfer.upload_id:
        return transfer.length
    size = 0
    with suppress(FileNotFoundError):
        size = transfer.path.stat().st_size
    return size if size < transfer.length else append(transfer, size, [], sender, name, fields)


def append(
    transfer: Transfer, start: int, chunks: Iterable[bytes], sender: Principal, name: str, fields: Delivery
) -> int:
    entry = card_file_of(sender, fields)
    try:
        with _locked(transfer) as file, noting_refusal(entry):
            transfer.refresh_from_db()
            offset = transfer.length if transfer.upload_id else file.tell()
            if start != offset:
                raise HttpError(409, f"Upload-Offset is {start}, and the server has {offset} bytes.")
            if not transfer.upload_id:
                check_room(transfer.length - offset, is_bulk=fields.is_bulk(transfer.length))
                connection.close()  # a slow link must not hold one of the pool
                offset = _write(file, chunks, transfer.length, is_telemetry=bool(entry and entry.is_telemetry))
                if offset == transfer.length:
                    file.seek(0)
                    transfer.upload = deliver(sender, Received(file, name), fields)
                transfer.expires_at = timezone.now() + KEPT_FOR
                Transfer.objects.filter(id=transfer.id).update(upload=transfer.upload, expires_at=transfer.expires_at)
    except UnreadableMedia:
        discard(transfer)
        raise
    finally:
        if transfer.upload_id:
            transfer.path.unlink(missing_ok=True)
    return offset


def discard(transfer: Transfer) -> None:
    transfer.path.unlink(missing_ok=True)
    Transfer.objects.filter(id=transfer.id).delete()


@contextmanager
def _locked(transfer: Transfer) -> Iterator[BinaryIO]:
    transfer.path.parent.mkdir(parents=True, exist_ok=True)
    with transfer.path.open("a+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise HttpError(423, "Another request is still writing this upload. Try again shortly.") from error
        file.seek(0, os.SEEK_END)
        yield file


def _write(file: BinaryIO, chunks: Iterable[bytes], length: int, is_telemetry: bool) -> int:
    for chunk in chunks:
        before = file.tell()
        if before + len(chunk) > length:
            raise HttpError(400, "The request holds more bytes than Upload-Length allows.")
        file.write(chunk)
        file.flush()
        if before < HEAD_BYTES <= file.tell():
            check_size(Kind.TELEMETRY if is_telemetry else _kind_of(os.pread(file.fileno(), HEAD_BYTES, 0)), length)
    os.fsync(file.fileno())
    return file.tell()


def _kind_of(head: bytes) -> Kind:
    """From the first bytes, so that a file which will be refused is refused before it has all been sent."""
    if video_format(head):
        return Kind.VIDEO
    format_of(BytesIO(head))
    return Kind.STILL
