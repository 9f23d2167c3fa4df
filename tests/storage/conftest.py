import pytest

from monitor.system.bucket.address import bucket_options
from monitor.system.storage import storage
from tests.storage.seaweed import KEY_ID, SECRET, Seaweed


@pytest.fixture(scope="session")
def seaweed(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        with Seaweed(tmp_path_factory.mktemp("seaweed")).running() as server:
            yield server


@pytest.fixture(scope="session")
def bucket_url(seaweed):
    return seaweed.new_bucket()["EMBERWATCH_S3_URL"]


@pytest.fixture
def folder(settings, tmp_path):
    settings.DATA_DIR, settings.MEDIA_ROOT = tmp_path, tmp_path / "media"
    return storage


@pytest.fixture
def use_bucket(settings, folder, bucket_url, tmp_path):
    def use_bucket(url=f"{bucket_url}/{tmp_path.name}", secret=SECRET):
        options = {**bucket_options(url), "access_key": KEY_ID, "secret_key": secret, "region_name": "us-east-1"}
        default = {"BACKEND": "monitor.system.bucket.storage.BucketStorage", "OPTIONS": options}
        settings.STORAGES = settings.STORAGES | {"default": default}
        return storage

    return use_bucket


@pytest.fixture
def bucket(use_bucket):
    return use_bucket()


@pytest.fixture(params=["folder", pytest.param("bucket", marks=pytest.mark.heavy)])
def either(request):
    return request.getfixturevalue(request.param)
