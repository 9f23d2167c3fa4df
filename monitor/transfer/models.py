import uuid
from functools import cached_property

from django.db import models
from django.utils import timezone

from monitor.fleet.models import Mode
from monitor.ingest.models import Upload

TRANSFERS = "transfers"


class Transfer(models.Model):
    """A resumable upload."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    sender = models.CharField(max_length=32)
    length = models.BigIntegerField()
    received = models.BigIntegerField(default=0)
    head = models.BinaryField(default=b"")
    """Its first bytes, which say what kind of file it is."""
    finishing_until = models.DateTimeField(null=True)
    metadata = models.TextField(blank=True)
    """The Upload-Metadata header, as it was sent."""
    expires_at = models.DateTimeField(db_index=True)
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return str(self.id)

    @property
    def stored_as(self) -> str:
        return f"{TRANSFERS}/{self.id}"


class Card(models.Model):
    """A set of files that is imported together and accounted for, such as an SD card."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    sender = models.CharField(max_length=32)
    name = models.CharField(max_length=255)
    archive = models.BooleanField(default=False)
    mode = models.CharField(max_length=8, choices=Mode, blank=True)
    flight = models.CharField(max_length=120, blank=True)
    fingerprint = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class Outcome(models.TextChoices):
    UNSENT = "unsent"
    WAITING = "waiting"
    ANALYSED = "analysed"
    NO_POSITION = "no position"
    DUPLICATE = "duplicate"
    UNREADABLE = "unreadable"
    SKIPPED = "skipped"
    TELEMETRY = "telemetry"


class CardFile(models.Model):
    card = models.ForeignKey(Card, models.CASCADE, related_name="files")
    path = models.TextField()
    size = models.BigIntegerField()
    is_telemetry = models.BooleanField(default=False)
    sidecar_path = models.TextField(blank=True)
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="card_files")
    is_duplicate = models.BooleanField(default=False)
    is_skipped = models.BooleanField(default=False)
    problem = models.TextField(blank=True)
    """Why it was skipped or refused, or why its sender could not read it."""
    failed_at_sender = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.path

    @cached_property
    def sidecar(self) -> "CardFile | None":
        return self.card.files.get(path=self.sidecar_path) if self.sidecar_path else None
