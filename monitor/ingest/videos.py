"""A video is queued as parts. Its upload stays `analysing`, with no lease, until the last of them has ended."""

import math

from django.db import transaction

from inference.media.video.container import Survey, timecode
from monitor.ingest import failures, queue
from monitor.ingest.models import Part, Status, Upload
from monitor.live import log

PART_S = 20  # short enough that the parts being worked on are one pass over a fire, and group as that


@log.locked()
def split(upload: Upload, survey: Survey) -> None:
    """On a retry, only the parts that failed are queued again, from where they stopped."""
    if not queue.finish(upload, Status.ANALYSING, duration_s=survey.duration_s, warning=survey.warning):
        return
    if upload.parts.exists():
        upload.parts.filter(status=Status.FAILED).update(status=Status.QUEUED, error="", crashes=0)
    else:
        starts = range(0, max(math.ceil(survey.duration_s), 1), PART_S)
        Part.objects.bulk_create(
            Part(upload=upload, sender=upload.sender, is_bulk=True, turn=upload.turn + index, resume_s=start, end_s=end)
            for index, (start, end) in enumerate(zip(starts, [*starts[1:], None], strict=True))
        )
    transaction.on_commit(queue.wake_a_worker)
    _settle(upload)


@log.locked()
def end_part(part: Part, error: str = "") -> None:
    if error:
        error = f"From {timecode(part.resume_s)} it was not all analysed. {error}"
    if queue.finish(part, Status.FAILED if error else Status.DONE, error=error, warning=part.warning):
        _settle(part.upload)


def _settle(upload: Upload) -> None:
    parts = upload.parts.order_by("id")
    if parts.filter(status__in=[Status.QUEUED, Status.ANALYSING]).exists():
        return
    upload.refresh_from_db()
    if failed := parts.filter(status=Status.FAILED).first():
        failures.fail(upload, failed.error)
    elif not upload.frames.exists():
        failures.fail(upload, "No picture in the video could be decoded.")
    else:
        unseen = upload.frames.exclude(could_not_see="").count()
        blindness = f"Could not see in {unseen} of {upload.frames.count()} frames." if unseen else ""
        warnings = dict.fromkeys([upload.warning, blindness, *parts.values_list("warning", flat=True)])
        queue.finish(upload, warning=" ".join(filter(None, warnings)))
