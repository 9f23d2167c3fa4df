from collections.abc import Iterable
from datetime import timedelta
from functools import cached_property
from pathlib import Path

from django.conf import settings
from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone

from inference.lab.comparison import Judged, Measure, measures
from inference.lab.examples import Example, Label, view_of
from inference.media.frame import Modality
from inference.serving.package import Card
from monitor.accounts.models import User
from monitor.ingest.models import Frame
from monitor.system.storage import new_key, storage

JOB_LASTS = timedelta(days=3)  # at most; copies that are fetched for one stay that long


def lab_path(*parts: object) -> Path:
    """For working files, which no other process reads."""
    return Path(settings.DATA_DIR, "lab", *map(str, parts))


def new_package_name() -> str:
    return f"lab/models/{new_key()}"


def new_dataset_name() -> str:
    return f"lab/datasets/{new_key()}"


def new_upload_name(job: models.Model, filename: str) -> str:
    suffix = Path(filename).suffix.lower()
    return f"lab/uploads/{new_key()}{suffix if suffix in ('.onnx', '.pt') else ''}"


class Imagery(models.TextChoices):
    RGB = "rgb", "Visible light"
    THERMAL = "thermal", "Thermal"


class Role(models.TextChoices):
    """A place in the pipeline."""

    RGB_CLASSIFY = "rgb-classify", "Visible-light classifier"
    RGB_DETECT = "rgb-detect", "Visible-light detector"
    RGB_VERIFY = "rgb-verify", "Visible-light verifier"
    THERMAL_CLASSIFY = "thermal-classify", "Thermal classifier"
    THERMAL_DETECT = "thermal-detect", "Thermal detector"

    @property
    def modality(self) -> str:
        return self.value.partition("-")[0]


class Version(models.Model):
    """A package that has been tried in the pipeline, and can be served."""

    name = models.CharField(max_length=60)
    role = models.CharField(max_length=16, choices=Role)
    origin = models.CharField(max_length=200)
    card_json = models.JSONField()
    stored_as = models.CharField(max_length=40, default=new_package_name)
    files = models.JSONField(default=list)
    learnt = models.JSONField(default=list)
    """The scenes and pictures that it and its forebears were trained on here. No comparison may use them."""
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("lab:version", args=[self.pk])

    @cached_property
    def card(self) -> Card:
        return Card.model_validate(self.card_json)

    @property
    def folder(self) -> Path:
        """On this machine, with its files fetched."""
        storage.local_paths(self.files, JOB_LASTS)
        return storage.place_of(self.stored_as)


class Promotion(models.Model):
    """For each role, the latest that is not undone is served."""

    version = models.ForeignKey(Version, models.PROTECT, related_name="promotions")
    accepted = models.TextField(blank=True)
    """The warning that the admin confirmed."""
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    has_served = models.BooleanField(default=False)
    undone_at = models.DateTimeField(null=True)
    undone_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    error = models.TextField(blank=True)
    """Why it was undone, where no person did it."""

    def __str__(self) -> str:
        return f"Promotion of {self.version}"


class Dataset(models.Model):
    name = models.CharField(max_length=60)
    modality = models.CharField(max_length=8, choices=Imagery)
    layout = models.CharField(max_length=20, blank=True)
    """Of its archive. Empty for one that is built from verdicts."""
    problems = models.JSONField(default=list)
    stored_as = models.CharField(max_length=40, default=new_dataset_name)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("lab:dataset", args=[self.pk])


class Picture(models.Model):
    """A copy, so that a dataset outlives the frames that it was made from."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="pictures")
    file = models.CharField(max_length=40)
    name = models.TextField()
    has_fire = models.BooleanField()
    labels = models.JSONField(default=list)
    is_boxed = models.BooleanField(default=False)
    scene = models.TextField()
    split = models.CharField(max_length=5)
    frame = models.ForeignKey(Frame, models.SET_NULL, null=True, related_name="+")
    verdict = models.CharField(max_length=12, blank=True)
    """The operator's. Empty for a picture that was imported, or added by hand."""
    is_left_out = models.BooleanField(default=False)
    checked_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint("dataset", "file", name="one_copy_in_a_dataset")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("lab:picture", args=[self.pk])

    @classmethod
    def of(cls, dataset: Dataset, example: Example) -> "Picture":
        picture = cls(dataset=dataset, file=example.path.name, name=example.name)
        picture.scene, picture.split = example.scene, example.split
        picture.label_as(example.has_fire, example.labels)
        return picture

    @property
    def stored_as(self) -> str:
        return f"{self.dataset.stored_as}/{self.file}"

    @property
    def view_stored_as(self) -> str:
        return view_of(Path(self.stored_as)).as_posix()

    @property
    def path(self) -> Path:
        """Where `pictures.fetched` puts it."""
        return storage.place_of(self.stored_as)

    def example(self) -> Example:
        labels = tuple(Label(*each) for each in self.labels)
        modality = Modality(self.dataset.modality)
        is_own = not self.dataset.layout
        return Example(self.path, modality, self.has_fire, labels, self.scene, self.split, self.name, is_own)

    def label_as(self, has_fire: bool, labels: tuple[Label, ...]) -> None:
        self.has_fire, self.labels, self.is_boxed = has_fire, [list(each) for each in labels], bool(labels)


class Comparison(models.Model):
    version = models.ForeignKey(Version, models.CASCADE, related_name="comparisons")
    against = models.CharField(max_length=64)
    """A fingerprint of the models and the sensitivity that were served."""
    rival = models.CharField(max_length=200)
    datasets = models.TextField()
    picture_ids = models.JSONField()
    verdicts = models.JSONField()
    """A `Judged` for each of those."""
    seen_before = models.PositiveIntegerField()
    """Test pictures that were left out, because a model on either side had learnt from them."""
    serving_ms = models.FloatField()
    candidate_ms = models.FloatField()
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.version} against {self.rival}"

    def get_absolute_url(self) -> str:
        return reverse("lab:comparison", args=[self.pk])

    @cached_property
    def judged(self) -> list[Judged]:
        return [Judged(*each) for each in self.verdicts]

    @cached_property
    def measures(self) -> list[Measure]:
        return measures(self.judged)


class Job(models.Model):
    """Work for the trainer. Every change of status is an UPDATE that is conditional on the status before."""

    class Kind(models.TextChoices):
        ADMIT = "admit", "Model check"
        IMPORT = "import", "Dataset import"
        COLLECT = "collect", "Collection of verdicts"
        REFIT = "refit", "Quick refit"
        FINE_TUNE = "fine-tune", "Full fine-tuning"
        COMPARE = "compare", "Comparison"

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        ASKING = "asking", "Needs an answer"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    TRAINING = (Kind.REFIT, Kind.FINE_TUNE)
    ACTIVE = (Status.QUEUED, Status.RUNNING)

    kind = models.CharField(max_length=10, choices=Kind)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    name = models.CharField(max_length=60)
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    modality = models.CharField(max_length=8, choices=Imagery, blank=True)
    upload = models.FileField(upload_to=new_upload_name, blank=True)
    upload_name = models.CharField(max_length=255, blank=True)
    meanings = models.JSONField(default=dict)
    datasets = models.ManyToManyField(Dataset, related_name="jobs")
    role = models.CharField(max_length=16, choices=Role, blank=True)
    start_version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="+")
    """The promoted model that was served when the job was made, if one was."""
    epochs = models.PositiveSmallIntegerField(default=0)
    learnt = models.JSONField(default=list)
    nominal_s = models.FloatField(default=0)
    """How long it would take on the machine where the usual rates were measured."""

    stage = models.CharField(max_length=80, blank=True)
    share = models.FloatField(default=0)
    spent_s = models.FloatField(default=0)
    remaining_s = models.FloatField(null=True)
    curves = models.JSONField(default=list)
    """For each epoch, its losses by name."""
    error = models.TextField(blank=True)
    version = models.ForeignKey(Version, models.SET_NULL, null=True, related_name="jobs")
    comparison = models.ForeignKey(Comparison, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.name}"

    def get_absolute_url(self) -> str:
        return reverse("lab:job", args=[self.pk])

    @classmethod
    def queue(cls, datasets: Iterable[Dataset], **fields: object) -> "Job":
        with transaction.atomic():
            job = cls.objects.create(**fields)
            job.datasets.set(datasets)
        return job

    @property
    def folder(self) -> Path:
        return lab_path("jobs", self.pk)

    @property
    def is_training(self) -> bool:
        return self.kind in self.TRAINING

    @property
    def is_active(self) -> bool:
        return self.status in self.ACTIVE

    @property
    def can_resume(self) -> bool:
        return self.is_training and self.status in (self.Status.FAILED, self.Status.CANCELLED)

    @property
    def is_over(self) -> bool:
        return not (self.is_active or self.can_resume or self.status == self.Status.ASKING)

    def drop_upload(self) -> None:
        if self.upload:
            storage.delete(str(self.upload))
            Job.objects.filter(id=self.pk).update(upload="")

    def move(self, *before: str, **changes: object) -> bool:
        return bool(Job.objects.filter(id=self.pk, status__in=before).update(**changes))


class Presence(models.Model):
    """One row at most: the lease of the trainer that is at work."""

    trainer = models.UUIDField()
    until = models.DateTimeField()

    def __str__(self) -> str:
        return str(self.trainer)


class Shadow(models.Model):
    """A candidate that is shown the frames after the serving models. Its verdicts go nowhere but here."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="shadows")
    after_frame = models.BigIntegerField()
    last_frame = models.BigIntegerField(null=True)
    """Set when it ends."""
    started_at = models.DateTimeField(default=timezone.now)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.version} in shadow"

    def get_absolute_url(self) -> str:
        return reverse("lab:shadow", args=[self.pk])

    @property
    def is_running(self) -> bool:
        return self.last_frame is None


class Opinion(models.Model):
    """A shadow's, of one frame."""

    shadow = models.ForeignKey(Shadow, models.CASCADE, related_name="opinions")
    # No constraint: one that is written while an exercise is being removed must not make the removal fail.
    frame = models.ForeignKey(Frame, models.CASCADE, related_name="+", db_constraint=False)
    verdict = models.CharField(max_length=6, blank=True)
    """Empty where the candidate could not analyse it."""
    score = models.FloatField(default=0)
    detections = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint("shadow", "frame", name="one_opinion_of_a_frame")]

    def __str__(self) -> str:
        return f"{self.shadow}: frame {self.frame_id}"
