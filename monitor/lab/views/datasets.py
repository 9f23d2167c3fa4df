from functools import partial

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.text import slugify

from inference.lab.errors import LabError
from inference.lab.layout import write_yolo_archive
from monitor.lab import pictures
from monitor.lab.forms import ArchiveForm, CollectForm
from monitor.lab.models import Dataset, Job
from monitor.lab.views.common import AdminRequest, page, paged, queue_upload, valid, zip_download
from monitor.system.storage import storage

USED = Q(is_left_out=False)
FILTERS = {
    "all": ("All", USED),
    "boxed": ("Fire, boxed", USED & pictures.BOXED),
    "unboxed": ("Fire, no boxes", USED & pictures.UNBOXED),
    "clear": ("No fire", USED & pictures.CLEAR),
    "out": ("Left out", ~USED),
}


def overview(request: AdminRequest) -> HttpResponse:
    used = Q(pictures__is_left_out=False)
    datasets = Dataset.objects.defer("problems").annotate(
        fires=Count("pictures", filter=used & Q(pictures__has_fire=True)),
        clear=Count("pictures", filter=used & Q(pictures__has_fire=False)),
        scenes=Count("pictures__scene", filter=used, distinct=True),
    )
    forms = {"archive_form": ArchiveForm(), "collect_form": CollectForm(prefix="new")}
    return page(request, "datasets", "datasets", datasets=datasets.order_by("-id"), **forms)


def import_archive(request: AdminRequest) -> HttpResponse:
    return queue_upload(request, ArchiveForm(request.POST, request.FILES), Job.Kind.IMPORT)


def build(request: AdminRequest) -> HttpResponse:
    return collect(request, Dataset.objects.create(**valid(CollectForm(request.POST, prefix="new"))).id)


def collect(request: AdminRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, id=pk, layout="")
    return redirect(Job.queue([dataset], kind=Job.Kind.COLLECT, name=dataset.name, created_by=request.user))


def detail(request: AdminRequest, pk: int) -> HttpResponse:
    dataset, show = get_object_or_404(Dataset, id=pk), shown(request)
    return page(
        request,
        "dataset",
        "datasets",
        dataset=dataset,
        splits=pictures.counts_by_split(dataset),
        gaps=pictures.gaps_in(dataset),
        show=show,
        filters=[(key, name, dataset.pictures.filter(rule).count()) for key, (name, rule) in FILTERS.items()],
        pictures=paged(request, dataset.pictures.filter(FILTERS[show][1])),
    )


def shown(request: AdminRequest) -> str:
    return request.GET["show"] if request.GET.get("show") in FILTERS else "all"


def export(request: AdminRequest, pk: int) -> HttpResponseBase:
    dataset = get_object_or_404(Dataset, id=pk)
    examples = pictures.fetched(pictures.in_use([dataset]))
    return zip_download(slugify(dataset.name) or "dataset", partial(write_yolo_archive, examples))


def delete(request: AdminRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, id=pk)
    storage.check()
    with transaction.atomic():
        if job := dataset.jobs.filter(status__in=Job.ACTIVE).first():
            raise LabError(f"{dataset} is in use ({job}). Cancel that first.")
        dataset.delete()
    storage.delete_all(dataset.stored_as)
    messages.success(request, f"Deleted {dataset}.")
    return redirect("lab:datasets")
