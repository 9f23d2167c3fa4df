"""Resumable uploads whose requests overlap, or whose bytes are lost. The protocol is in tests/system/."""

from datetime import timedelta

import pytest
from django.utils import timezone
from ninja.errors import HttpError

from monitor.ingest.models import Upload
from monitor.transfer import resuming
from monitor.transfer.delivery import Delivery
from monitor.transfer.models import Transfer
from tests.apps.scenes import jpeg

CONTENT, FIELDS = jpeg((640, 480)), Delivery.model_validate({})


@pytest.fixture
def patch(either, db, drone):
    resuming.begin(drone, len(CONTENT), "", FIELDS)
    return lambda start, chunks: resuming.append(Transfer.objects.get(), start, chunks, drone, "a.jpg", FIELDS)


def status_of(patch, *arguments):
    with pytest.raises(HttpError) as refusal:
        patch(*arguments)
    return refusal.value.status_code


def test_a_client_resumes_before_its_old_request_has_ended(patch, either):
    def dying_link():
        yield CONTENT[:100]
        assert patch(0, [CONTENT[:2000]]) == 2000
        yield CONTENT[100:200]

    patch(0, dying_link())
    assert patch(2000, [CONTENT[2000:]]) == len(CONTENT)
    assert (Upload.objects.get().file.read(), list(either.names_in("transfers"))) == (CONTENT, [])


def test_a_request_that_outlasts_the_upload_changes_nothing_and_leaves_nothing(patch, either):
    def lingering():
        yield CONTENT[:100]
        patch(0, [CONTENT])
        yield bytes(100)

    assert status_of(patch, 0, lingering()) == 409
    assert (Upload.objects.get().file.read(), list(either.names_in("transfers"))) == (CONTENT, [])


def test_a_long_request_is_counted_as_it_goes(patch, monkeypatch):
    monkeypatch.setattr(resuming, "STRETCH_BYTES", 500)

    def until_the_server_dies():
        yield from (CONTENT[:600], CONTENT[600:700])
        raise SystemExit

    with pytest.raises(SystemExit):
        patch(0, until_the_server_dies())
    assert patch(600, [CONTENT[600:]]) == len(CONTENT)
    assert Upload.objects.get().file.read() == CONTENT


def test_lost_bytes_end_the_transfer_so_that_the_client_starts_again(patch, either):
    patch(0, [CONTENT[:2000]])
    either.delete_all(Transfer.objects.get().stored_as)
    assert status_of(patch, 2000, [CONTENT[2000:]]) == 410
    assert (Transfer.objects.count(), Upload.objects.count()) == (0, 0)


def test_one_request_stores_the_whole_file_and_another_takes_over_if_it_dies(patch):
    Transfer.objects.update(finishing_until=timezone.now() + timedelta(hours=1))
    assert status_of(patch, 0, [CONTENT]) == 423
    Transfer.objects.update(finishing_until=timezone.now())
    patch(len(CONTENT), [])
    assert Transfer.objects.get().upload.file.read() == CONTENT
