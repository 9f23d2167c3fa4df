"""Which of the datasets' pictures a job may use."""

from collections.abc import Iterable
from pathlib import Path

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from inference.lab.errors import LabError
from inference.lab.examples import Example, Split
from monitor.incidents.models import Incident, Sighting
from monitor.lab.models import JOB_LASTS, Dataset, Job, Picture, Role
from monitor.system.storage import storage

LEAST_FIRES_TO_REFIT = 20
CLEAR, BOXED, UNBOXED = Q(has_fire=False), Q(is_boxed=True), Q(has_fire=True, is_boxed=False)


def in_use(datasets: Iterable[Dataset]) -> QuerySet[Picture]:
    """Not a "no fire" whose frame is now, whenever the dataset was updated, part of anything but a false alarm."""
    in_doubt = Sighting.objects.filter(
        Q(frame=OuterRef("frame")) | Q(frame=OuterRef("frame__partner")), incident__isnull=False
    ).exclude(incident__verdict=Incident.Verdict.FALSE_ALARM)
    is_stale = CLEAR & ~Q(verdict=Incident.Verdict.WILDFIRE) & Q(Exists(in_doubt))
    return Picture.objects.filter(~is_stale, dataset__in=datasets, is_left_out=False).select_related("dataset")


def to_learn_from(datasets: Iterable[Dataset], role: str) -> QuerySet[Picture]:
    """A detector cannot learn from a fire that nobody has boxed. Nothing learns from a scene that any tests on."""
    pictures = in_use(datasets)
    tests = pictures.filter(split=Split.TEST)
    pictures = pictures.exclude(Q(scene__in=tests.values("scene")) | Q(file__in=tests.values("file")))
    return pictures.exclude(UNBOXED) if role in (Role.RGB_DETECT, Role.THERMAL_DETECT) else pictures


def fetched(pictures: Iterable[Picture]) -> list[Example]:
    """With their files and views on this machine."""
    pictures = list(pictures)
    storage.local_paths([name for each in pictures for name in (each.stored_as, each.view_stored_as)], JOB_LASTS)
    return [each.example() for each in pictures]


def check_enough(kind: str, pictures: QuerySet[Picture]) -> None:
    fires = pictures.filter(has_fire=True)
    if kind == Job.Kind.REFIT:
        if not pictures.filter(CLEAR).exists():
            raise LabError("These datasets have no picture without fire to learn from.")
        if (count := fires.count()) < LEAST_FIRES_TO_REFIT:
            raise LabError(
                f"A refit needs {LEAST_FIRES_TO_REFIT} pictures of fire outside the test split, to keep seeing fire, "
                f"and these datasets have {count}. Import a public dataset, and choose it as well."
            )
        return
    for split, words in ((Split.TRAIN, "training"), (Split.VAL, "validation")):
        if not fires.filter(split=split).exists():
            raise LabError(
                f"The {words} split has no picture of fire that this model can learn from. "
                "Splits go by flight or scene, so fires from at least three are needed, and a detector needs boxes."
            )


def gaps_in(dataset: Dataset) -> list[str]:
    pictures = in_use([dataset])
    if not pictures.exists():
        return ["It has no pictures." if dataset.layout else "No verdict has given it a picture yet."]
    needs = {
        "It has no picture without fire, so by itself it teaches a model to see fire everywhere.": CLEAR,
        "Its test split has no fire, so by itself it cannot measure recall.": Q(has_fire=True, split=Split.TEST),
    }
    return [gap for gap, needed in needs.items() if not pictures.filter(needed).exists()]


def marks_of(picture: Picture) -> set[str]:
    """By which `Version.learnt` knows it again, also in another dataset."""
    return {picture.scene, Path(picture.file).stem}


def counts_by_split(dataset: Dataset) -> list[dict[str, object]]:
    counts = {
        "boxed": Count("id", filter=BOXED),
        "unboxed": Count("id", filter=UNBOXED),
        "clear": Count("id", filter=CLEAR),
        "scenes": Count("scene", distinct=True),
    }
    names = {Split.TRAIN: "Training", Split.VAL: "Validation", Split.TEST: "Test"}
    return [
        {"name": name, **in_use([dataset]).filter(split=split).aggregate(**counts)} for split, name in names.items()
    ]
