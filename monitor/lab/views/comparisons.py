from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from monitor.lab.forms import CompareForm
from monitor.lab.models import Comparison, Job, Picture, Version
from monitor.lab.views.common import PER_PAGE, AdminRequest, page, valid
from monitor.lab.views.registry import standing_of

FEW_FIRES = 100  # with fewer, one picture is more than a point of recall


def start(request: AdminRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(Version, id=pk)
    datasets = valid(CompareForm(version.role, request.POST))["datasets"]
    return redirect(
        Job.queue(datasets, kind=Job.Kind.COMPARE, name=version.name, version=version, created_by=request.user)
    )


def detail(request: AdminRequest, pk: int) -> HttpResponse:
    comparison = get_object_or_404(Comparison, id=pk)
    pairs = list(zip(comparison.picture_ids, comparison.judged, strict=True))
    galleries = []
    for title, changed in (
        ("Fires it newly misses", [(pk, each) for pk, each in pairs if each.is_newly_missed]),
        ("New false alarms", [(pk, each) for pk, each in pairs if each.is_new_false_alarm]),
    ):
        pictures = Picture.objects.in_bulk([pk for pk, _ in changed[:PER_PAGE]])
        shown = [(pictures[pk], each) for pk, each in changed if pk in pictures]
        galleries.append({"title": title, "count": len(changed), "shown": shown})
    fires = sum(each.has_fire for each in comparison.judged)
    return page(
        request,
        "comparison",
        "models",
        **standing_of(comparison.version),
        comparison=comparison,
        galleries=galleries,
        scenes=len({each.scene for each in comparison.judged}),
        fires=fires,
        has_few_fires=fires < FEW_FIRES,
    )
