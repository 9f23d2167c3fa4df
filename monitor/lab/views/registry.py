import zipfile
from typing import IO

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.text import slugify

from inference.lab.errors import LabError
from monitor.ingest import promoted
from monitor.lab import promoting, serving
from monitor.lab.forms import CompareForm, ModelUploadForm
from monitor.lab.models import Job, Promotion, Version
from monitor.lab.views.common import AdminRequest, page, paged, queue_upload, zip_download
from monitor.system.storage import storage

HISTORY = 20


def overview(request: AdminRequest) -> HttpResponse:
    reports, served = promoted.reports(), serving.served()
    active = [each.promotion.version_id for each in served.values() if each.promotion]
    return page(
        request,
        "models",
        "models",
        served=served.values(),
        is_fixed=bool(settings.MODELS_DIR),
        workers=len(reports),
        ready=sum(each.is_served for each in reports),
        load_errors={each.error for each in reports if each.error},
        candidates=paged(request, Version.objects.exclude(id__in=active).defer("learnt").order_by("-id")),
        promotions=Promotion.objects.select_related("version", "by", "undone_by").order_by("-id")[:HISTORY],
        form=ModelUploadForm(),
    )


def upload(request: AdminRequest) -> HttpResponse:
    return queue_upload(request, ModelUploadForm(request.POST, request.FILES), Job.Kind.ADMIT)


def detail(request: AdminRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(Version, id=pk)
    return page(
        request,
        "version",
        "models",
        **standing_of(version),
        comparisons=version.comparisons.order_by("-id"),
        comparing=version.jobs.filter(kind=Job.Kind.COMPARE, status__in=Job.ACTIVE),
        shadow=version.shadows.last(),
        form=CompareForm(version.role),
    )


def standing_of(version: Version) -> dict[str, object]:
    """What a page needs to offer its promotion."""
    rival = serving.served()[version.role]
    return {
        "version": version,
        "rival": rival,
        "is_served": bool(rival.promotion and rival.promotion.version == version),
        "concern": promoting.concern(version),
        "fingerprint": serving.fingerprint(),
    }


def promote(request: AdminRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(Version, id=pk)
    promoting.promote(version, request.user, request.POST.get("accepted", ""))
    return redirect("lab:models")


def roll_back(request: AdminRequest, pk: int) -> HttpResponse:
    promotion = get_object_or_404(Promotion, id=pk)
    serving.roll_back(promotion, request.user)
    messages.success(request, f"Rolled back to {serving.served()[promotion.version.role].name}.")
    return redirect("lab:models")


def package(request: AdminRequest, pk: int) -> HttpResponseBase:
    version = get_object_or_404(Version, id=pk)
    name = slugify(version.name) or "model"

    def write(file: IO[bytes]) -> None:
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
            for path in sorted(version.folder.iterdir()):
                archive.write(path, f"{name}/{path.name}")

    return zip_download(name, write)


def delete(request: AdminRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(Version, id=pk)
    storage.check()
    with serving.changing():
        if version.promotions.exists():
            raise LabError(f"{version} has been promoted, so it is kept as a record of what raised alerts.")
        version.jobs.filter(status__in=Job.ACTIVE).update(status=Job.Status.CANCELLED)
        version.delete()
    storage.delete_all(version.stored_as)
    messages.success(request, f"Deleted {version}.")
    return redirect("lab:models")
