"""Shows recorded frames to the shadow, in an analyser of its own that gives way to every other process."""

import threading
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db.models import Case, When

from inference.analysis import Verdict
from inference.child import Analyser, ChildCrashedError, ChildUnavailableError
from inference.jobs import StillJob
from inference.lab.lineup import with_candidate
from inference.media.errors import UnreadableMedia
from monitor.ingest.jobs import circumstances_of
from monitor.ingest.models import Frame
from monitor.ingest.promoted import served_options
from monitor.lab import shadows
from monitor.lab.models import Opinion, Shadow, lab_path
from monitor.maps.models import terrain_paths

BACKLOG = 2000  # frames; a shadow that is further behind lets the older ones go
PATIENCE = 10  # times a worker's deadline, since it gets only the time that nothing else wants
PAUSE_S = 0.5


def follow(shadow: Shadow, stopping: threading.Event) -> None:
    """Returns when the shadow ends, and also when the served models change, so that it starts again beside those."""
    serving = served_options()
    terrain_paths()  # fetches what the workers have
    lab_path("scratch").mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=lab_path("scratch")) as lineup:
        options = with_candidate(serving, shadow.version.folder, Path(lineup))
        analyser = Analyser(options, PATIENCE * settings.ANALYSIS_DEADLINE_S, gives_way=True)
        try:
            while not stopping.is_set() and shadows.running() == shadow and served_options() == serving:
                analyser.start()
                if frame := _next_frame(shadow):
                    _opinion(shadow, frame, analyser).save()
                else:
                    stopping.wait(PAUSE_S)
        except ChildUnavailableError as error:
            shadows.end(Shadow.objects.filter(id=shadow.id), str(error))
        finally:
            analyser.stop()


def _next_frame(shadow: Shadow) -> Frame | None:
    """First those where the served models saw something: a fire that the candidate misses matters most."""
    oldest = shadows.newest_frame() - BACKLOG
    frames = shadows.frames_of(shadow).filter(id__gt=oldest).exclude(clip_s__isnull=False, picture="")
    unseen = frames.exclude(upload__file="").exclude(id__in=shadow.opinions.filter(frame__gt=oldest).values("frame"))
    return unseen.select_related("upload").order_by(Case(When(verdict=Verdict.CLEAR, then=1), default=0), "-id").first()


def _opinion(shadow: Shadow, frame: Frame, analyser: Analyser) -> Opinion:
    opinion = Opinion(shadow=shadow, frame=frame)
    try:
        with frame.still.open() as file:
            analysis = analyser.analyse(StillJob(file.read(), circumstances_of(frame.upload)))
    except (ChildCrashedError, UnreadableMedia, FileNotFoundError):
        return opinion
    opinion.verdict, opinion.score = analysis.verdict, analysis.score
    opinion.detections = [each.as_json() for each in analysis.detections]
    return opinion
