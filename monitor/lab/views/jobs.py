from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from inference.lab.errors import NEEDS_EXTRA, LabError, has_train_extra, require_train_extra
from monitor.lab.curves import chart
from monitor.lab.forms import MeaningsForm, TrainForm
from monitor.lab.models import Dataset, Imagery, Job
from monitor.lab.views.common import AdminRequest, page, paged, valid

Status = Job.Status


def overview(request: AdminRequest) -> HttpResponse:
    jobs = Job.objects.defer("learnt", "curves").select_related("created_by").order_by("-id")
    return page(request, "jobs", "jobs", jobs=paged(request, jobs))


def train(request: AdminRequest) -> HttpResponse:
    form = TrainForm(initial={"datasets": Dataset.objects.filter(modality=Imagery.RGB)})
    lacking = "" if has_train_extra() else f"Training {NEEDS_EXTRA}"
    return page(request, "train", "train", form=form, has_datasets=Dataset.objects.exists(), lacking=lacking)


def estimate(request: AdminRequest) -> HttpResponse:
    return render(request, "lab/parts/estimate.html", {"form": TrainForm(request.GET)})


def start(request: AdminRequest) -> HttpResponse:
    require_train_extra("Training")
    given = valid(form := TrainForm(request.POST))
    job = Job.queue(
        given["datasets"],
        **{key: given[key] for key in ("kind", "role", "epochs")},
        name=given["name"] or f"{given['kind']} {timezone.localtime():%Y-%m-%d %H:%M}",
        start_version=form.start.promotion and form.start.promotion.version,
        learnt=form.start.learnt,
        nominal_s=form.estimate.nominal_s,
        remaining_s=form.estimate.seconds,
        created_by=request.user,
    )
    return redirect(job)


def detail(request: AdminRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, id=pk)
    compare = job.version.jobs.filter(kind=Job.Kind.COMPARE).first() if job.version and job.is_training else None
    form = MeaningsForm(job, None) if job.status == Status.ASKING else None
    return page(request, "job", "jobs", job=job, chart=chart(job.curves, job.epochs), form=form, compare=compare)


def answer(request: AdminRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, id=pk)
    valid(form := MeaningsForm(job, request.POST))
    job.move(Status.ASKING, status=Status.QUEUED, meanings=form.meanings)
    return redirect(job)


def cancel(request: AdminRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, id=pk)
    if job.move(Status.QUEUED, Status.ASKING, status=Status.CANCELLED):
        job.drop_upload()
    job.move(Status.RUNNING, status=Status.CANCELLED)  # the trainer sees this, and clears up
    return redirect(job)


def resume(request: AdminRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, id=pk, kind__in=Job.TRAINING)
    job.move(Status.CANCELLED, Status.FAILED, status=Status.QUEUED, error="")
    return redirect(job)


def discard(request: AdminRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, id=pk)
    if not Job.objects.filter(id=pk, status__in=[Status.CANCELLED, Status.FAILED]).delete()[0]:
        raise LabError("Only a job that has failed or been cancelled can be discarded.")
    job.drop_upload()
    return redirect("lab:jobs")
