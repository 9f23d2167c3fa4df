from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from monitor.lab import shadows
from monitor.lab.models import Shadow, Version
from monitor.lab.views.common import AdminRequest, page, paged

KINDS = {
    "quieter": ("It saw less", shadows.QUIETER),
    "louder": ("It saw more", shadows.LOUDER),
    "failed": ("It could not analyse", shadows.FAILED),
}


def start(request: AdminRequest, pk: int) -> HttpResponse:
    return redirect(shadows.start(get_object_or_404(Version, id=pk)))


def stop(request: AdminRequest, pk: int) -> HttpResponse:
    shadows.end(Shadow.objects.filter(id=pk))
    return redirect("lab:shadow", pk)


def latest(request: AdminRequest) -> HttpResponse:
    return redirect(shadow) if (shadow := Shadow.objects.last()) else page(request, "shadow", "shadow")


def detail(request: AdminRequest, pk: int) -> HttpResponse:
    shadow = get_object_or_404(Shadow, id=pk)
    show = request.GET["show"] if request.GET.get("show") in KINDS else "quieter"
    opinions = shadow.opinions.select_related("frame__upload__drone", "frame__upload__user").order_by("-frame")
    return page(
        request,
        "shadow",
        "shadow",
        shadow=shadow,
        tally=shadows.tally(shadow),
        show=show,
        filters=[(key, name, opinions.filter(rule).count()) for key, (name, rule) in KINDS.items()],
        opinions=paged(request, opinions.filter(KINDS[show][1]).prefetch_related("frame__sightings__incident")),
    )
