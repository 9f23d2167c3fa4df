"""Accepting a file. When `accept` returns, the file and its row are durable."""

import hashlib
import json
import logging
from typing import BinaryIO, cast

from django.conf import settings
from django.core.files import File
from django.db import IntegrityError, OperationalError, transaction

from inference.media.header import probe
from inference.media.video.container import HEAD_BYTES, video_format
from monitor.accounts.models import Principal, User, key_of
from monitor.fleet.models import Drone, Flight, Mode
from monitor.ingest import failures, queue
from monitor.ingest.fields import Priority, UploadFields
from monitor.ingest.limits import check_size
from monitor.ingest.models import Kind, Realm, Status, Upload
from monitor.system.database import lend_connection

logger = logging.getLogger(__name__)


def accept(sender: Principal, file: "File[bytes]", fields: UploadFields, sidecar: Upload | None = None) -> Upload:
    """The same sender, bytes and fields give the same upload, so a drone may safely send again."""
    container = video_format(file.read(HEAD_BYTES))
    kind = Kind.VIDEO if container else Kind.STILL
    check_size(kind, file.size)
    upload = _unsaved(sender, file, kind, fields)
    upload.sidecar = sidecar if container else None
    upload.is_bulk = fields.priority == Priority.BULK or bool(container)
    return _store(upload, file, container or probe(cast(BinaryIO, file), settings.MAX_STILL_PIXELS))


def accept_sidecar(sender: Principal, file: "File[bytes]") -> Upload:
    """A video's telemetry. It is read with the video, and whatever is wrong with it never stops that."""
    check_size(Kind.TELEMETRY, file.size)
    upload = _unsaved(sender, file, Kind.TELEMETRY, UploadFields.model_validate({}))
    upload.status, upload.is_bulk = Status.DONE, True
    return _store(upload, file, "txt")


def _unsaved(sender: Principal, file: "File[bytes]", kind: Kind, fields: UploadFields) -> Upload:
    drone = sender if isinstance(sender, Drone) else None
    return Upload(
        kind=kind,
        realm=Realm.EXERCISE if drone and drone.is_exercise else Realm.ARCHIVE if fields.archive else Realm.CURRENT,
        sender=key_of(sender),
        drone=drone,
        user=sender if isinstance(sender, User) else None,
        name=(file.name or "")[-255:],
        form=fields.meaning,
    )


def _store(upload: Upload, file: "File[bytes]", suffix: str) -> Upload:
    lend_connection()
    upload.fingerprint = _fingerprint(upload, file)
    if earlier := Upload.objects.filter(fingerprint=upload.fingerprint).first():
        if earlier.is_bulk and not upload.is_bulk:
            queue.make_live(earlier)
        if earlier.status == Status.FAILED:
            _try_again(earlier, file)
        return earlier

    lend_connection()
    upload.file.save(f"{upload.id}.{suffix.lower()}", file, save=False)
    try:
        with transaction.atomic():
            upload.flight = _named_flight(upload.sender, upload.fields)
            upload.mop_up = (upload.flight.mode if upload.flight else upload.fields.mode) == Mode.MOP_UP
            queue.add(upload)
            if upload.drone_id and not upload.is_bulk:
                Drone.objects.filter(id=upload.drone_id).update(heard_at=upload.received_at)
    except IntegrityError:  # the same file, sent twice at once
        upload.file.delete(save=False)
        return Upload.objects.get(fingerprint=upload.fingerprint)
    except OperationalError:
        if not Upload.objects.filter(id=upload.id).exists():  # a commit can succeed and its answer be lost
            upload.file.delete(save=False)
        raise
    logger.debug("Accepted from %s", upload.sender, extra={"upload_id": str(upload.id)})
    return upload


def _try_again(upload: Upload, file: "File[bytes]") -> None:
    storage, name = upload.file.storage, upload.file.name or ""
    if not storage.exists(name):
        storage.save(name, file)
    failures.retry(upload)


def _fingerprint(upload: Upload, file: "File[bytes]") -> str:
    context = [upload.sender, upload.kind, upload.form, upload.sidecar and upload.sidecar.fingerprint]
    digest = hashlib.sha256(json.dumps(context, sort_keys=True).encode())
    for chunk in file.chunks(1 << 20):
        digest.update(chunk)
    return digest.hexdigest()


def _named_flight(sender: str, fields: UploadFields) -> Flight | None:
    if not fields.flight:
        return None
    flight, _ = Flight.objects.get_or_create(sender=sender, name=fields.flight)
    if fields.mode and fields.mode != flight.mode:
        flight.mode = fields.mode
        flight.save(update_fields=["mode"])
    return flight
