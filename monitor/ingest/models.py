import hashlib
import uuid
from functools import cached_property

from django.db import models
from django.db.models import Case, When
from django.db.models.fields.files import FieldFile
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


class Kind(models.TextChoices):
    STILL = "still"
    VIDEO = "video"
    TELEMETRY = "telemetry"


class Realm(models.TextChoices):
    """Imagery of one realm never merges with another's."""

    CURRENT = "current"
    ARCHIVE = "archive"
    EXERCISE = "exercise"


class Work(models.Model):
    """A place in the queue."""

    sender = models.CharField(max_length=32)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    is_bulk = models.BooleanField(default=False)
    turn = models.BigIntegerField(default=0)
    lease = models.UUIDField(null=True)
    leased_until = models.DateTimeField(null=True)
    crashes = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    warning = models.TextField(blank=True)
    """What an operator should know of a result, such as that the recording was cut off."""

    class Meta:
        abstract = True


class Upload(Work):
    """A file that was accepted."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    kind = models.CharField(max_length=9, choices=Kind, default=Kind.STILL)
    realm = models.CharField(max_length=8, choices=Realm, default=Realm.CURRENT)
    drone = models.ForeignKey(Drone, models.PROTECT, null=True, related_name="uploads")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="uploads")
    flight = models.ForeignKey(Flight, models.PROTECT, null=True, related_name="uploads")
    name = models.CharField(max_length=255)
    file = models.FileField(upload_to="uploads/%Y/%m/%d")
    sidecar = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    form = models.JSONField(default=dict)
    mop_up = models.BooleanField(default=False)
    fingerprint = models.CharField(max_length=64, unique=True)
    received_at = models.DateTimeField(default=timezone.now, db_index=True)
    duration_s = models.FloatField(null=True)
    dismissed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["status", "is_bulk", "turn", "received_at"], name="upload_queue")]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def fields(self) -> UploadFields:
        return UploadFields.model_validate(self.form)

    @property
    def sender_name(self) -> str:
        return str(self.drone or self.user)


class Part(Work):
    """A stretch of a video, so that several workers can share a long one."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts")
    resume_s = models.FloatField()
    """Moves on with each frame that is recorded."""
    end_s = models.FloatField(null=True)
    """None for the last part: a damaged file may hold more than it says."""

    class Meta:
        indexes = [models.Index(fields=["status", "is_bulk", "turn"], name="part_queue")]

    def __str__(self) -> str:
        return f"{self.upload} from {self.resume_s:g} s"


class Frame(models.Model):
    """One analysed picture."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="frames")
    clip_s = models.FloatField(null=True)
    """Its moment in a video."""
    picture = models.FileField(upload_to="frames/%Y/%m/%d", blank=True)
    """Cut from the video, unless it was clear."""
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
            models.Index(fields=["sender", "id"], name="frame_by_sender"),
        ]

    def __str__(self) -> str:
        return f"Frame {self.pk}"

    @property
    def still(self) -> FieldFile:
        """The file that shows it; empty for a clear frame of video."""
        return self.upload.file if self.clip_s is None else self.picture


def most_telling(frames: models.QuerySet[Frame]) -> models.QuerySet[Frame]:
    """The worst verdict first; among clear frames, those that could be judged."""
    return frames.alias(
        rank=Case(When(verdict=Verdict.ALERT, then=0), When(verdict=Verdict.REVIEW, then=1), default=2)
    ).order_by("rank", "could_not_see", "-score")


class Heartbeat(models.Model):
    """Written by each worker for as long as it can take work from the queue and analyse it."""

    worker = models.CharField(max_length=120, primary_key=True)
    at = models.DateTimeField()

    def __str__(self) -> str:
        return self.worker


class Lineup(models.Model):
    """One row at most, which the lab writes: the stored files of the packages that replace shipped ones."""

    files = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        return hashlib.sha256(repr(self.files).encode()).hexdigest()[:16]


class WorkerReport(models.Model):
    """A worker's word on the lineup that it was last asked to serve, and on storage."""

    worker = models.CharField(max_length=120, primary_key=True)
    lineup = models.CharField(max_length=16)
    is_served = models.BooleanField(default=False)
    error = models.TextField(blank=True)
    storage_error = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.worker
