import uuid
from functools import cached_property

from django.db import models
from django.utils import timezone
from pydantic import TypeAdapter

from inference.analysis import Verdict
from inference.media.frame import Modality
from inference.media.metadata import Metadata
from monitor.accounts.models import User
from monitor.fleet.models import Drone, Flight
from monitor.ingest.fields import UploadFields

METADATA = TypeAdapter(Metadata)


class Status(models.TextChoices):
    QUEUED = "queued"
    ANALYSING = "analysing"
    DONE = "done"
    FAILED = "failed"


class Upload(models.Model):
    """A file that was accepted. Its row is also its place in the queue."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    sender = models.CharField(max_length=32)
    drone = models.ForeignKey(Drone, models.PROTECT, null=True, related_name="uploads")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="uploads")
    flight = models.ForeignKey(Flight, models.PROTECT, null=True, related_name="uploads")
    name = models.CharField(max_length=255)
    file = models.FileField(upload_to="uploads/%Y/%m/%d")
    form = models.JSONField(default=dict)
    mop_up = models.BooleanField(default=False)
    fingerprint = models.CharField(max_length=64, unique=True)
    received_at = models.DateTimeField(default=timezone.now, db_index=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    turn = models.BigIntegerField(default=0)
    lease = models.UUIDField(null=True)
    leased_until = models.DateTimeField(null=True)
    crashes = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    dismissed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["status", "turn", "received_at"], name="upload_queue")]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def fields(self) -> UploadFields:
        return UploadFields.model_validate(self.form)

    @property
    def sender_name(self) -> str:
        return str(self.drone or self.user)


class Frame(models.Model):
    """One analysed picture."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="frames")
    sender = models.CharField(max_length=32)
    captured_at = models.DateTimeField()
    """By the camera where that is plausible and of known zone; otherwise when the file arrived."""
    shutter_at = models.DateTimeField(null=True)
    """By the camera, right or wrong. Good only for finding the other picture of the same shot."""
    modality = models.CharField(max_length=8, choices=[(value, value) for value in map(str, Modality)])
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    metadata = models.JSONField()
    lat = models.FloatField(null=True)
    lon = models.FloatField(null=True)
    footprint = models.JSONField(null=True)
    thermal = models.JSONField(null=True)
    partner = models.OneToOneField("self", models.SET_NULL, null=True, related_name="+")
    """The other picture of the same shot: thermal for RGB, RGB for thermal."""

    verdict = models.CharField(max_length=6, choices=[(value, value) for value in map(str, Verdict)])
    score = models.FloatField()
    could_not_see = models.CharField(max_length=40, blank=True)
    detections = models.JSONField(default=list)
    heat_map = models.JSONField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["sender", "shutter_at"], name="frame_by_shot"),
        ]

    def __str__(self) -> str:
        return f"Frame {self.pk}"


class Heartbeat(models.Model):
    """Written by each worker for as long as it can take work from the broker and analyse it."""

    worker = models.CharField(max_length=120, primary_key=True)
    at = models.DateTimeField()

    def __str__(self) -> str:
        return self.worker
