"""What a folder and a bucket must do alike, and what only a bucket can get wrong."""

import os
import random

import pytest
from django.core.files.base import ContentFile

from inference.media.errors import UnreadableMedia
from monitor.ingest import queue
from monitor.ingest.jobs import still_job
from monitor.system.storage import StorageUnavailableError
from tests.apps.scenes import jpeg, queued
from tests.operations.sites import new_site, refusal

DATA = random.Random(0).randbytes(9_000_000)  # over the size at which boto3 sends a file in parts


def test_a_name_is_never_overwritten(either):
    names = [either.save("maps/a b ç.bin", ContentFile(content)) for content in (b"first", DATA)]
    assert [either.open(name).read() for name in names] == [b"first", DATA]
    assert [either.local_path(name).read_bytes() for name in names] == [b"first", DATA]
    assert list(either.names_in("")) == sorted(names)


def test_a_deleted_file_is_missing_in_every_way(either):
    either.local_path(name := either.save("lab/one/file", ContentFile(b"x")))
    kept = either.save("lab/one more/file", ContentFile(b"y"))
    either.delete_all("lab/one")
    assert (either.exists(name), either.local_path(name).exists(), list(either.names_in("lab"))) == (
        False,
        False,
        [kept],
    )
    for read in (either.open, either.size):
        with pytest.raises(FileNotFoundError):
            read(name)


def test_stretches_that_overlap_make_one_file_and_a_gap_makes_none(either):
    for start, end in ((0, 10), (0, 4), (4, 900), (10, 50), (900, 1000)):
        assert either.append("transfers/a", start, [DATA[start : start + 3], DATA[start + 3 : end]]) == end
    with either.appended("transfers/a", 1000) as whole:
        name = either.save("uploads/a", whole)
    either.append("transfers/a", 0, [bytes(1000)])  # a request that lingered
    either.delete_all("transfers/a")
    assert (either.open(name).read(), list(either.names_in(""))) == (DATA[:1000], [name])

    def with_a_gap():
        either.append("transfers/b", 0, [DATA[:10]])
        either.append("transfers/b", 20, [DATA[20:30]])
        with either.appended("transfers/b", 30):
            pass

    with pytest.raises(FileNotFoundError):
        with_a_gap()


def test_a_lost_picture_is_a_404_and_fails_its_upload_until_it_is_sent_again(either, db, drone, operator, client_of):
    either.delete((upload := queued(drone, content := jpeg())).file.name)
    assert client_of(operator).get(f"/api/v1/uploads/{upload.id}/file").status_code == 404
    with pytest.raises(UnreadableMedia, match="missing"):
        still_job(queue.claim())
    type(upload).objects.update(status="failed")
    queued(drone, content)
    assert still_job(queue.claim()).data == content


def test_a_folder_makes_no_copies(folder, settings):
    assert folder.local_path(folder.save("a", ContentFile(b"x"))) == settings.MEDIA_ROOT / "a"


@pytest.mark.heavy
def test_only_the_range_that_is_read_is_fetched(bucket):
    name, lengths = bucket.save("video", ContentFile(DATA)), []
    events = bucket.connection.meta.client.meta.events
    events.register("after-call.s3.GetObject", lambda parsed, **_: lengths.append(parsed["ContentLength"]))
    with bucket.open(name) as file:
        file.seek(5_000_000)
        assert file.read(100) == DATA[5_000_000:5_000_100]
        file.seek(-10, os.SEEK_END)
        assert (file.read(100), file.read(100)) == (DATA[-10:], b"")
    assert lengths == [100, 10]


@pytest.mark.heavy
def test_a_wrong_bucket_or_key_or_a_silent_server_is_an_outage_and_not_a_missing_file(use_bucket, seaweed):
    for mistake in ({"url": f"{seaweed.url}/no-such-bucket"}, {"secret": "wrong"}):
        for read in ("open", "local_path"):
            with pytest.raises(StorageUnavailableError):
                getattr(use_bucket(**mistake), read)("a")
    with seaweed.hung(), pytest.raises(StorageUnavailableError, match="timeout"):
        use_bucket().open("a")


@pytest.mark.parametrize(
    ("url", "secret_key", "cause"),
    [
        ("http://127.0.0.1:9/bucket", "", "set EMBERWATCH_SECRET_KEY too"),
        ("http://127.0.0.1:9", "key", "must look like https://HOST/BUCKET"),
        ("s3://bucket/folder", "key", "must look like https://HOST/BUCKET"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, url, secret_key, cause):
    keys = {"EMBERWATCH_S3_KEY_ID": "id", "EMBERWATCH_S3_SECRET": "secret", "AWS_EC2_METADATA_DISABLED": "true"}
    site = new_site(tmp_path, EMBERWATCH_S3_URL=url, EMBERWATCH_SECRET_KEY=secret_key, **keys)
    assert cause in refusal(site, "doctor")
