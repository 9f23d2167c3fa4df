"""What the admin's pages record, and what they keep to themselves."""

import re
from io import StringIO

import pytest
from django.contrib import admin
from django.core.management import call_command
from django.urls import reverse

from monitor.accounts.models import AuditEntry, Token, User
from monitor.dispatch.models import Delivery, Destination
from monitor.fleet.models import Drone
from monitor.lab.models import Dataset, Job
from monitor.streams.models import Stream

pytestmark = pytest.mark.django_db
PAGES_OF_A_ROW = ("change", "history", "delete")


def trail():
    return [str(entry) for entry in AuditEntry.objects.order_by("id")]


def test_enrolling_and_changing_a_password_at_the_command_line_are_recorded(monkeypatch):
    monkeypatch.setattr("getpass.getpass", lambda prompt: "a long walk in the hills")
    for command in (["add_drone", "Kestrel"], ["add_user", "duty", "--role", "operator"], ["changepassword", "duty"]):
        call_command(*command, stdout=StringIO())
    assert trail() == [
        "(command line): Enrolled drone “Kestrel”, with a token.",
        "(command line): Enrolled operator “duty”, with a token.",
        "(command line): Password changed successfully for user 'duty'",
    ]


def test_changes_in_the_admin_are_recorded_and_outlive_who_made_them(chief):
    duty, drones = User.objects.create(username="duty"), [Drone.objects.create(name=name).id for name in "AB"]
    chief.post(f"/admin/accounts/user/{duty.id}/change/", {"username": "duty", "role": "admin", "is_active": "on"})
    chief.post(f"/admin/accounts/user/{duty.id}/change/", {"username": ""})
    chief.post("/admin/fleet/drone/", {"action": "delete_selected", "_selected_action": drones, "post": "yes"})
    delivery = Destination.objects.create(name="CAD").deliveries.create(kind=Delivery.Kind.TEST)
    page = chief.post("/admin/dispatch/delivery/", {"action": "give_up", "_selected_action": delivery.id}, follow=True)
    assert ("Gave up on 1." in page.text, "deleted 2 drones" in page.text) == (True, True)

    User.objects.all().delete()
    assert sorted(trail()) == [
        "chief: /admin/dispatch/delivery/: Gave up on 1.",
        "chief: Deleted drone “A”.",
        "chief: Deleted drone “B”.",
        "chief: Gave “duty” the role admin.",
        "chief: User “duty”: Changed Role.",
    ]


def test_the_labs_actions_are_recorded_with_how_they_ended(chief):
    dataset = Dataset.objects.create(name="Verdicts", modality="rgb")
    path = f"/lab/datasets/{dataset.id}"
    chief.post(f"{path}/collect")
    job = Job.objects.get()
    for each in (f"{path}/delete", f"/lab/jobs/{job.id}/cancel", f"{path}/delete"):
        chief.post(each)
    assert trail() == [
        f"chief: {path}/collect: See /lab/jobs/{job.id}/",
        f"chief: {path}/delete failed: Verdicts is in use ({job}). Cancel that first.",
        f"chief: /lab/jobs/{job.id}/cancel: See /lab/jobs/{job.id}/",
        f"chief: {path}/delete: Deleted Verdicts.",
    ]


def test_no_admin_can_change_the_record(chief):
    entry = AuditEntry.objects.create(who="chief", what="Something")
    for page in ("add", f"{entry.id}/change", f"{entry.id}/delete"):
        assert chief.post(f"/admin/accounts/auditentry/{page}/", {"post": "yes", "what": "Nothing"}).status_code == 403
    assert trail() == ["chief: Something"]


def test_no_page_shows_a_secret_twice(chief, settings):
    token = re.search(r"ew_[\w-]+", chief.post("/admin/fleet/drone/add/", {"name": "A", "silence_s": 10}).text)[0]
    stream = {"drone": Drone.objects.get().id, "delay_s": 1, "is_enabled": "on"}
    chief.post("/admin/streams/stream/add/", stream | {"address": "rtsp://pilot:s3cret@127.0.0.1:9/s3cret?s3cret"})
    chief.post(f"/admin/streams/stream/{Stream.objects.get().id}/change/", stream)
    assert "s3cret" in Stream.objects.get().address
    destination = Destination.objects.create(kind="webhook", url="http://127.0.0.1:9/s3cret", tls_identity="s3cret")
    (user := User.objects.get()).set_password("s3cret")
    user.save()
    chief.force_login(user)

    paths = ["/", "/lab/", "/metrics", "/api/v1/snapshot", "/api/v1/status", "/api/v1/openapi.json"]
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        paths.append(reverse(f"{name}_changelist"))
        paths += [reverse(f"{name}_{page}", args=[row.pk]) for row in model.objects.all() for page in PAGES_OF_A_ROW]
    secrets = ["s3cret", token, Token.objects.get().digest, destination.signing_secret, user.password[-20:]]
    for path in paths:
        page = chief.get(path, follow=True)
        assert page.status_code in (200, 403), path
        assert not [secret for secret in (*secrets, str(settings.SECRET_KEY)) if secret in page.text], path
