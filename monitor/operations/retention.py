"""Deleting the files of clear frames. Their rows stay, so replay, coverage and the counts are as they were."""

from datetime import datetime, timedelta
from functools import reduce
from operator import or_

from django.db.models import Exists, ForeignObjectRel, OuterRef, Q, QuerySet
from django.utils import timezone

from inference.analysis import Verdict
from monitor.fleet.models import Drone, Fix
from monitor.ingest.models import Frame, Status, Upload
from monitor.live import log
from monitor.system.storage import storage

BATCH = 200  # alerts wait for the lock while one is dealt with
FIXES_AT_ONCE = 5000


def expired_uploads(days: int | None) -> QuerySet[Upload]:
    """Only if all of it was analysed, and no frame of it matters. A failed file is one that nobody has looked at."""
    if not days:
        return Upload.objects.none()
    frames = Frame.objects.filter(upload=OuterRef("pk"))
    old = Upload.objects.filter(received_at__lt=_ago(days), status=Status.DONE, warning="").exclude(file="")
    return old.filter(Exists(frames), ~Exists(frames.filter(_matters())))


def expired_fixes(days: int | None) -> QuerySet[Fix]:
    return Fix.objects.filter(at__lt=_ago(days)) if days else Fix.objects.none()


def expire_uploads(days: int | None) -> int:
    ids, count = list(expired_uploads(days).values_list("id", flat=True)), 0
    for start in range(0, len(ids), BATCH):
        storage.check()  # or rows would let go of files that cannot be deleted
        with log.locked():  # an operator who marks a fire in a clear frame holds it too
            files = dict(expired_uploads(days).filter(id__in=ids[start : start + BATCH]).values_list("id", "file"))
            count += Upload.objects.filter(id__in=files).update(file="")
        for name in files.values():  # only now, so that a failed transaction leaves no row without its file
            storage.delete(name)
    return count


def expire_fixes(days: int | None) -> int:
    count = 0
    for drone in Drone.objects.all():  # their index begins with the drone
        while ids := list(expired_fixes(days).filter(drone=drone).values_list("id", flat=True)[:FIXES_AT_ONCE]):
            count += Fix.objects.filter(id__in=ids).delete()[0]
    return count


def _matters() -> Q:
    is_not_clear = ~Q(verdict=Verdict.CLEAR) | ~Q(could_not_see="")
    partner_is_not_clear = Q(partner__verdict__in=[Verdict.REVIEW, Verdict.ALERT])
    is_on_the_wall = Exists(Drone.objects.filter(last_frame_id=OuterRef("pk")))
    return is_not_clear | partner_is_not_clear | is_on_the_wall | _is_referred_to("pk") | _is_referred_to("partner")


def _is_referred_to(frame: str) -> Q:
    """By any table at all, so that one added later protects its frames without a word here."""
    relations = [each for each in Frame._meta.get_fields(include_hidden=True) if isinstance(each, ForeignObjectRel)]
    keys = [each.field for each in relations if each.field.model is not Frame]
    return reduce(or_, (Q(Exists(key.model._base_manager.filter(**{key.name: OuterRef(frame)}))) for key in keys))


def _ago(days: int) -> datetime:
    return timezone.now() - timedelta(days=days)
