"""Operators' verdicts as labels. Whatever is in doubt is left out: a fire labelled clear teaches a model to miss it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from django.db.models import QuerySet

from inference.lab.examples import Example, Label
from inference.lab.splits import dealt
from inference.media.frame import Modality
from monitor.incidents.models import Incident, Sighting, Zone
from monitor.incidents.outlines import metres_outside
from monitor.ingest.models import Frame, Realm
from monitor.lab.models import Dataset, Picture
from monitor.system.storage import storage

Verdict = Incident.Verdict
BURNING = (Verdict.KNOWN_BURN, Verdict.WILDFIRE)
KINDS = {"fire": "fire", "heat": "fire", "smoke": "smoke"}
MOST_OF_AN_INCIDENT = 20  # more frames of one sight add time and no knowledge


@dataclass(frozen=True)
class Found:
    frame: Frame
    verdict: str
    example: Example


def usable_frames(modality: str) -> QuerySet[Frame]:
    """Those of which a real picture is kept."""
    frames = Frame.objects.filter(modality=modality).exclude(upload__realm=Realm.EXERCISE)
    return frames.exclude(clip_s__isnull=False, picture="").exclude(upload__file="").select_related("upload")


def example_of(frame: Frame, has_fire: bool, labels: tuple[Label, ...] = ()) -> Example:
    name = frame.upload.name if frame.clip_s is None else f"{frame.upload.name} at {frame.clip_s:.1f} s"
    scene = f"flight {frame.upload.flight_id}"
    return Example(storage.place_of(str(frame.still)), Modality(frame.modality), has_fire, labels, scene, name=name)


def judged_frames(dataset: Dataset) -> list[Found]:
    judged = Sighting.objects.filter(incident__verdict__in=[*BURNING, Verdict.FALSE_ALARM])
    sightings = Sighting.objects.filter(frame__in=usable_frames(dataset.modality).filter(sightings__in=judged))
    by_frame = defaultdict(list)
    for each in sightings.select_related("frame__upload", "incident").order_by("captured_at", "id"):
        by_frame[each.frame_id].append(each)
    by_incident = defaultdict(list)
    for in_frame in by_frame.values():
        if found := _labelled(in_frame):
            by_incident[min(each.incident_id for each in in_frame if each.incident_id)].append(found)
    kept = set(dataset.pictures.values_list("frame", flat=True))
    return [each for frames in by_incident.values() for each in _some_of(frames, kept)]


def store(dataset: Dataset, found: Sequence[Found], still_judged: set[int]) -> None:
    """Brings a dataset up to date. A person's correction stands until the verdict changes."""
    pictures = {each.file: each for each in dataset.pictures.all()}
    # The same file may have been sent twice, and judged twice. Fire is believed.
    by_file = {each.example.path.name: each for each in sorted(found, key=lambda each: each.example.has_fire)}
    for file, picture in pictures.items():
        is_withdrawn = picture.verdict and picture.frame_id and picture.frame_id not in still_judged
        if file not in by_file and is_withdrawn and not picture.checked_by_id:
            picture.delete()
        elif (now := by_file.get(file)) and now.verdict != picture.verdict:
            if picture.has_fire != now.example.has_fire and not (picture.has_fire and picture.checked_by_id):
                picture.label_as(now.example.has_fire, now.example.labels)
                picture.checked_by = None
            picture.verdict = now.verdict
            picture.save()
    add(dataset, [each for file, each in by_file.items() if file not in pictures])


def add(dataset: Dataset, found: Sequence[Found]) -> list[Picture]:
    """A flight keeps its split in every dataset, so that none is trained on in one and tested on in another."""
    settled = Picture.objects.filter(dataset__layout="", dataset__modality=dataset.modality).select_related("dataset")
    placed = dealt([each.example for each in found], [each.example() for each in settled])
    pictures = [Picture.of(dataset, example) for example in placed]
    for picture, each in zip(pictures, found, strict=True):
        picture.frame, picture.verdict = each.frame, each.verdict
    return Picture.objects.bulk_create(pictures)


def kept_at(found: Sequence[Found], paths: Sequence[Path | None]) -> list[Found]:
    pairs = zip(found, paths, strict=True)
    return [replace(each, example=replace(each.example, path=path)) for each, path in pairs if path]


def _labelled(sightings: list[Sighting]) -> Found | None:
    frame, verdicts = sightings[0].frame, {each.incident.verdict for each in sightings if each.incident}
    if burning := next((verdict for verdict in BURNING if verdict in verdicts), None):
        # The model's boxes are a fair start only where it saw the fire, and saw nothing else.
        is_all_fire = all(
            each.incident and each.incident.verdict in BURNING and not each.marked_xy for each in sightings
        )
        return Found(frame, burning, example_of(frame, True, tuple(_boxes(frame)) if is_all_fire else ()))
    # What both pictures of a shot show is filed under the first of them only.
    of_partner = Sighting.objects.filter(frame=frame.partner_id) if frame.partner_id else []
    if all(each.dismissed_by_id or _is_false_alarm(each) for each in [*sightings, *of_partner]):
        return Found(frame, Verdict.FALSE_ALARM, example_of(frame, False))
    return None


def _is_false_alarm(sighting: Sighting) -> bool:
    """Not what was filed after the verdict, which nobody looked at, nor what may be a burn that someone knows of."""
    incident = sighting.incident
    if not incident or incident.verdict != Verdict.FALSE_ALARM or not incident.known:
        return False
    took_in_fire = Incident.objects.filter(merged_into=incident, verdict__in=BURNING).exists()
    return sighting.id <= incident.known["newest_sighting_id"] and not took_in_fire and not _on_a_planned_burn(sighting)


def _on_a_planned_burn(sighting: Sighting) -> bool:
    at, circle = sighting.captured_at, sighting.circle
    burns = Zone.objects.filter(kind=Zone.Kind.PLANNED_BURN, starts_at__lte=at, expires_at__gte=at)
    return circle is not None and any(
        metres_outside(zone.area, circle.lat, circle.lon) <= circle.error_m for zone in burns
    )


def _boxes(frame: Frame) -> Iterator[Label]:
    for each in frame.detections:
        if each["label"] in KINDS and each["verdict"] == frame.verdict:
            left, top, right, bottom = each["box"]
            if left < right and top < bottom:
                size = frame.width, frame.height
                yield Label(KINDS[each["label"]], left / size[0], top / size[1], right / size[0], bottom / size[1])


def _some_of(frames: list[Found], kept: set[int]) -> list[Found]:
    """Those that the dataset has, and others spread evenly over the incident."""
    old, new = (
        [each for each in frames if each.frame.id in kept],
        [each for each in frames if each.frame.id not in kept],
    )
    room = min(MOST_OF_AN_INCIDENT - len(old), len(new))
    return old + [new[index * len(new) // room] for index in range(room)]
