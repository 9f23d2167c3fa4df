from collections.abc import Iterator
from contextlib import contextmanager

from botocore.exceptions import BotoCoreError, ClientError
from urllib3.exceptions import HTTPError

from monitor.system.storage import StorageUnavailableError


@contextmanager
def as_outage() -> Iterator[None]:
    """Refused keys and a full bucket too: an admin can mend those, and the files are then as good as ever."""
    try:
        yield
    except (BotoCoreError, ClientError, HTTPError) as error:
        raise StorageUnavailableError(f"S3 cannot be used: {error}") from error


@contextmanager
def as_missing(name: str) -> Iterator[None]:
    with as_outage():
        try:
            yield
        except ClientError as error:
            if error.response["Error"]["Code"] in ("404", "NoSuchKey"):
                raise FileNotFoundError(f"{name} is not in the bucket") from error
            raise
