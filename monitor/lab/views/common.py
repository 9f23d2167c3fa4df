import tempfile
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import IO, Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.core.paginator import Page, Paginator
from django.forms import Form
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme

from inference.lab.errors import LabError
from monitor.accounts.models import User
from monitor.lab.forms import UploadForm
from monitor.lab.models import Job, lab_path
from monitor.lab.presence import trainer_is_running
from monitor.system.download import download
from monitor.system.storage import StorageUnavailableError

View = Callable[..., HttpResponseBase]
PER_PAGE = 48


class AdminRequest(HttpRequest):
    user: User


def for_admins(view: View) -> View:
    """A refusal goes back to the page that it came from, with its reason."""

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        if not request.user.is_staff:
            raise PermissionDenied("This needs the admin role.")
        try:
            return view(request, **kwargs)
        except (LabError, StorageUnavailableError) as error:
            messages.error(request, str(error))
            back = request.headers.get("Referer", "")
            return redirect(back if url_has_allowed_host_and_scheme(back, request.get_host()) else "lab:models")

    return guarded


def page(request: HttpRequest, template: str, tab: str, **context: Any) -> HttpResponse:
    # A page that only refreshes itself must not use up a message that is meant for the next one.
    quiet: dict[str, Any] = {"messages": ()} if "X-Refresh" in request.headers else {}
    context |= {"tab": tab, "has_trainer": trainer_is_running(), **quiet}
    response = render(request, f"lab/{template}.html", context)
    response["Cache-Control"] = "no-store"
    return response


def paged(request: HttpRequest, items: Any) -> "Page[Any]":
    return Paginator(items, PER_PAGE).get_page(request.GET.get("page"))


def valid(form: Form) -> dict[str, Any]:
    if not form.is_valid():
        field, errors = next(iter(form.errors.items()))
        raise LabError(f"{form[field].label}: {errors[0]}" if field in form.fields else str(errors[0]))
    return form.cleaned_data


def queue_upload(request: AdminRequest, form: UploadForm, kind: Job.Kind) -> HttpResponse:
    """The file is only stored here. It is first opened in the trainer's child."""
    given = valid(form)
    file = given["file"]
    job = Job(kind=kind, modality=given["modality"], upload_name=file.name, created_by=request.user)
    job.name = given["name"] or Path(file.name).stem[:60]
    try:
        job.upload.save(file.name, file)
    except OSError as error:
        raise LabError(f"The file could not be stored: {error.strerror or error}.") from error
    return redirect(job)


def zip_download(name: str, write: Callable[[IO[bytes]], None]) -> HttpResponseBase:
    lab_path().mkdir(parents=True, exist_ok=True)
    file = tempfile.TemporaryFile(dir=lab_path())  # noqa: SIM115 - the response closes it
    write(file)
    archive = File(file)
    archive.size = file.tell()
    return download(archive, f"{name}.zip", "application/zip", "")
