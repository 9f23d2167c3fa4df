"""Single pictures: correcting their labels, and adding the frames in which a fire was missed."""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from django.contrib import messages
from django.db.models import F, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from PIL import Image

from inference.lab.errors import LabError
from inference.lab.examples import keep
from inference.media.errors import UnreadableMedia
from monitor.fleet.models import Flight
from monitor.incidents.models import Incident
from monitor.ingest.pictures import THUMBNAIL_SIDE
from monitor.lab import verdicts
from monitor.lab.forms import PictureForm
from monitor.lab.models import Dataset, Imagery, Picture
from monitor.lab.views.common import AdminRequest, page, paged, valid
from monitor.lab.views.datasets import FILTERS, shown
from monitor.system.storage import storage

RECENT_FLIGHTS = 100


def detail(request: AdminRequest, pk: int) -> HttpResponse:
    picture, show = get_object_or_404(Picture, id=pk), shown(request)
    others = picture.dataset.pictures.filter(FILTERS[show][1])
    neighbours = {"previous": others.filter(id__lt=pk).last(), "next": others.filter(id__gt=pk).first()}
    verdict = Incident.Verdict(picture.verdict).label if picture.verdict else ""
    return page(request, "picture", "datasets", picture=picture, show=show, verdict=verdict, **neighbours)


def save(request: AdminRequest, pk: int) -> HttpResponse:
    picture, given, show = get_object_or_404(Picture, id=pk), valid(PictureForm(request.POST)), shown(request)
    burn = Incident.Verdict.KNOWN_BURN
    is_of_a_burn = picture.verdict == burn or (picture.frame and picture.frame.sightings.filter(incident__verdict=burn))
    if given["shows"] == "clear" and is_of_a_burn:
        raise LabError("A known burn is still fire. If none can be seen in this picture, leave it out.")
    if picture.dataset.modality == Imagery.THERMAL and any(each.kind != "fire" for each in given["labels"]):
        raise LabError("A thermal picture shows only heat, so its boxes must be of fire.")
    picture.is_left_out, picture.checked_by = given["shows"] == "left out", request.user
    if not picture.is_left_out:
        picture.label_as(burns := given["shows"] == "fire", given["labels"] if burns else ())
    picture.save()
    messages.success(request, f"Saved {picture}.")
    following = picture.dataset.pictures.filter(FILTERS[show][1], id__gt=pk).first()
    return redirect(f"{(following or picture.dataset).get_absolute_url()}?show={show}")


def view(request: AdminRequest, pk: int) -> HttpResponse:
    """The lab wrote this JPEG itself, so it is safe to decode here."""
    try:
        with storage.open(get_object_or_404(Picture, id=pk).view_stored_as) as file:
            data = file.read()
    except FileNotFoundError as error:
        raise Http404 from error
    if "small" in request.GET:
        (image := Image.open(BytesIO(data))).thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
        image.save(encoded := BytesIO(), "JPEG", quality=85)
        data = encoded.getvalue()
    return HttpResponse(data, "image/jpeg", headers={"Cache-Control": "private, max-age=3600"})


def frames(request: AdminRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, id=pk, layout="")
    has_any = Q(tally__thermal__gt=0) if dataset.modality == "thermal" else Q(tally__frames__gt=F("tally__thermal"))
    flights = Flight.objects.filter(has_any).exclude(tally__realm="exercise")
    recent = list(flights.order_by("-id")[:RECENT_FLIGHTS])
    flight = next((each for each in recent if str(each.id) == request.GET.get("flight")), recent[0] if recent else None)
    found = verdicts.usable_frames(dataset.modality).exclude(
        id__in=dataset.pictures.exclude(frame=None).values("frame")
    )
    found = (found.filter(upload__flight=flight) if flight else found.none()).order_by("-id")
    return page(
        request, "frames", "datasets", dataset=dataset, flights=recent, flight=flight, frames=paged(request, found)
    )


def add_frame(request: AdminRequest, pk: int, frame_id: int) -> HttpResponse:
    """An analyser has already decoded it unharmed. It counts for nothing until its label is saved."""
    dataset = get_object_or_404(Dataset, id=pk, layout="")
    frame = get_object_or_404(verdicts.usable_frames(dataset.modality), id=frame_id)
    example = verdicts.example_of(frame, has_fire=True)
    try:
        with frame.still.open() as file, TemporaryDirectory() as scratch:
            path = keep(file.read(), example.path.name, example.modality, Path(scratch))
            storage.take_in(path.parent, dataset.stored_as)
    except (OSError, UnreadableMedia) as error:
        raise LabError(f"The frame's file cannot be copied: {error}") from error
    if not (picture := dataset.pictures.filter(file=path.name).first()):
        (picture,) = verdicts.add(dataset, verdicts.kept_at([verdicts.Found(frame, "", example)], [path]))
        dataset.pictures.filter(id=picture.id).update(is_left_out=True)
    return redirect(picture)
