"""Starting and ending shadow mode, and what came of it."""

from collections import Counter
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Max, Q, QuerySet

from inference.analysis import Verdict
from monitor.ingest.models import Frame
from monitor.lab.models import Shadow, Version

CLEAR, REVIEW, ALERT = Verdict
QUIETER = Q(frame__verdict=ALERT, verdict__in=[CLEAR, REVIEW]) | Q(frame__verdict=REVIEW, verdict=CLEAR)
LOUDER = Q(verdict=ALERT, frame__verdict__in=[CLEAR, REVIEW]) | Q(verdict=REVIEW, frame__verdict=CLEAR)
FAILED = Q(verdict="")


@transaction.atomic
def start(version: Version) -> Shadow:
    """One at a time: each costs as much as an analyser."""
    end(Shadow.objects.all())
    return Shadow.objects.create(version=version, after_frame=newest_frame())


def end(shadows: QuerySet[Shadow], error: str = "") -> None:
    shadows.filter(last_frame=None).update(last_frame=newest_frame(), error=error)


def running() -> Shadow | None:
    return Shadow.objects.filter(last_frame=None).select_related("version").last()


def newest_frame() -> int:
    return Frame.objects.aggregate(newest=Max("id"))["newest"] or 0


def frames_of(shadow: Shadow) -> QuerySet[Frame]:
    frames = Frame.objects.filter(id__gt=shadow.after_frame)
    return frames if shadow.last_frame is None else frames.filter(id__lte=shadow.last_frame)


@dataclass(frozen=True)
class Tally:
    counts: Counter[tuple[str, str]]
    """By the served verdict and the shadow's."""
    frames: int

    @property
    def seen(self) -> int:
        return self.counts.total()

    @property
    def unseen(self) -> int:
        return self.frames - self.seen

    @property
    def agreed(self) -> int:
        return sum(self.counts[each, each] for each in Verdict)

    @property
    def rows(self) -> list[tuple[str, list[tuple[int, bool]]]]:
        return [(served, [(self.counts[served, own], served == own) for own in Verdict]) for served in Verdict]


def tally(shadow: Shadow) -> Tally:
    return Tally(Counter(shadow.opinions.values_list("frame__verdict", "verdict")), frames_of(shadow).count())
