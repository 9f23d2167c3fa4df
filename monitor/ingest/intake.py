"""Accepting a file. When `accept` returns, the file and its row are durable."""

import hashlib
from typing import BinaryIO, cast

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import IntegrityError, OperationalError, transaction

from inference.media.header import probe
from monitor.accounts.models import Principal, User, key_of
from monitor.fleet.models import Drone, Flight, Mode
from monitor.ingest import queue
from monitor.ingest.fields import UploadFields
from monitor.ingest.models import Status, Upload


def accept(sender: Principal, file: "UploadedFile[bytes]", fields: UploadFields) -> Upload:
    """The same sender, bytes and fields give the same upload, so a drone may safely send again."""
    kind = probe(cast(BinaryIO, file), settings.MAX_STILL_PIXELS)
    fingerprint = _fingerprint(sender, file, fields)
    if earlier := Upload.objects.filter(fingerprint=fingerprint).first():
        if earlier.status == Status.FAILED:
            _try_again(earlier, file)
        return earlier

    upload = Upload(
        sender=key_of(sender),
        drone=sender if isinstance(sender, Drone) else None,
        user=sender if isinstance(sender, User) else None,
        name=file.name or "",
        form=fields.model_dump(mode="json", exclude_none=True),
        fingerprint=fingerprint,
    )
    upload.file.save(f"{upload.id}.{kind.lower()}", file, save=False)
    try:
        with transaction.atomic():
            upload.flight = _flight(upload.sender, fields)
            upload.mop_up = (upload.flight.mode if upload.flight else fields.mode) == Mode.MOP_UP
            queue.add(upload)
    except IntegrityError:  # the same file, sent twice at once
        upload.file.delete(save=False)
        return Upload.objects.get(fingerprint=fingerprint)
    except OperationalError:
        if not Upload.objects.filter(id=upload.id).exists():  # a commit can succeed and its answer be lost
            upload.file.delete(save=False)
        raise
    return upload


def _try_again(upload: Upload, file: "UploadedFile[bytes]") -> None:
    storage, name = upload.file.storage, upload.file.name or ""
    if not storage.exists(name):
        storage.save(name, file)
    queue.retry(upload)


def _fingerprint(sender: Principal, file: "UploadedFile[bytes]", fields: UploadFields) -> str:
    digest = hashlib.sha256(f"{key_of(sender)}\n{fields.model_dump_json(exclude_none=True)}\n".encode())
    for chunk in file.chunks():
        digest.update(chunk)
    return digest.hexdigest()


def _flight(sender: str, fields: UploadFields) -> Flight | None:
    if not fields.flight:
        return None
    flight, _ = Flight.objects.get_or_create(sender=sender, name=fields.flight)
    if fields.mode and fields.mode != flight.mode:
        flight.mode = fields.mode
        flight.save(update_fields=["mode"])
    return flight
