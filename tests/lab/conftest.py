import threading
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from inference.lab.child import perform
from inference.lab.lineup import card_in, role_of
from monitor.accounts.models import User
from monitor.lab.models import Job, Version
from monitor.lab.trainer import running
from monitor.system.storage import storage
from tests.lab.files import package, zipped


@pytest.fixture
def admin(db, settings, tmp_path, client):
    """Signed in on `client`, at a site with a data folder of its own."""
    settings.DATA_DIR, settings.MEDIA_ROOT = tmp_path / "data", tmp_path / "data/media"
    client.force_login(user := User.objects.create(username="chief", role="admin"))
    return user


@pytest.fixture
def work():
    """Runs the oldest queued job as the trainer does, child and all."""

    def work():
        job = Job.objects.filter(status="queued").earliest("id")
        running.run(job, threading.Event())
        return Job.objects.get(id=job.id)

    return work


@pytest.fixture
def work_here(work, monkeypatch):
    """The same without the child, which takes seconds to start."""
    monkeypatch.setattr(running, "perform_apart", lambda order, scratch, pulse: perform(order, pulse))
    return work


@pytest.fixture
def send(admin, client):
    def send(to, name, content, **fields):
        file = SimpleUploadedFile(name, zipped(content) if isinstance(content, dict) else content)
        return client.post(f"/lab/{to}", {"file": file, "modality": "rgb", **fields}, follow=True)

    return send


@pytest.fixture
def candidate(admin):
    def candidate(name="rgb-detector", **thresholds):
        version = Version.objects.create(name=f"{name} {Version.objects.count() + 1}", card_json={}, created_by=admin)
        version.folder.mkdir(parents=True)
        for file, content in package(name, **thresholds).items():
            Path(version.folder, file).write_bytes(content)
        card, version.files = card_in(version.folder), list(storage.names_in(version.stored_as))
        version.role, version.card_json = role_of(card), card.model_dump(mode="json")
        version.save()
        return version

    return candidate
