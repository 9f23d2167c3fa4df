import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from botocore.config import Config
from django.conf import settings
from django.core.files import File
from storages.backends.s3 import S3Storage

from monitor.system.bucket.copies import CHUNK_BYTES, Copies
from monitor.system.bucket.errors import as_outage
from monitor.system.bucket.reading import ObjectFile
from monitor.system.storage import SiteStorage


class BucketStorage(S3Storage, SiteStorage):
    file_overwrite = False
    object_parameters = {"ContentType": "application/octet-stream"}  # never the type that a sender claims
    # boto3's own are five tries of a minute each, long after a drone has given up.
    client_config = Config(
        connect_timeout=2,
        read_timeout=5,
        retries={"mode": "standard", "total_max_attempts": 2},
        max_pool_connections=32,
        s3={"addressing_style": "path"},
    )

    def __str__(self) -> str:
        return f"{self.endpoint_url}/{self.bucket_name}/{self.location}".rstrip("/")

    @cached_property
    def connection(self) -> Any:
        """One for the process, since its client is thread-safe. Under ASGI, one for a thread is one for a request."""
        return super().connection

    @cached_property
    def _copies(self) -> Copies:
        return Copies(settings.DATA_DIR / "cache/copies", settings.CACHE_BYTES)

    @as_outage()
    def check(self) -> None:
        self.connection.meta.client.head_bucket(Bucket=self.bucket_name)

    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        try:
            return ObjectFile(self.connection.meta.client, self.bucket_name, self._normalize_name(name), name)
        except FileNotFoundError:
            self.check()  # a bucket that is not there gives the same 404
            raise

    @as_outage()
    def _save(self, name: str, content: Any) -> str:
        return str(super()._save(name, content))

    @as_outage()
    def exists(self, name: str) -> bool:
        return bool(super().exists(name))

    @as_outage()
    def listdir(self, path: Any) -> tuple[list[str], list[str]]:
        folders, files = super().listdir(path)
        return folders, files

    @as_outage()
    def delete(self, name: str) -> None:
        super().delete(name)
        self.forget_copy(name)

    def size(self, name: str) -> int:
        return self._open(name).size

    def place_of(self, name: str) -> Path:
        return self._copies.place_of(name)

    def local_path(self, name: str, needed_for: timedelta = timedelta()) -> Path:
        return self._copies.fetch(name, self._open, needed_for)

    def forget_copy(self, name: str) -> None:
        if (path := self.place_of(name)).is_file():
            path.unlink(missing_ok=True)

    def append(self, name: str, offset: int, chunks: Iterable[bytes]) -> int:
        """An object for each stretch. S3's own multipart uploads take no part under 5 MB, and a broken link does."""
        with TemporaryFile(dir=settings.DATA_DIR) as stretch:
            stretch.writelines(chunks)
            if (end := offset + stretch.tell()) > offset:
                self._save(f"{name}/{offset:020}-{end}", File(stretch))
        return end

    @contextmanager
    def appended(self, name: str, size: int) -> "Iterator[File[bytes]]":
        with TemporaryFile(dir=settings.DATA_DIR) as joined:
            for stretch in self.names_in(name):
                offset = int(stretch.rpartition("/")[2].partition("-")[0])
                if offset > joined.tell():
                    break
                (source := self._open(stretch)).seek(joined.tell() - offset)
                shutil.copyfileobj(source, joined, CHUNK_BYTES)
            if joined.tell() != size:
                raise FileNotFoundError(name)
            joined.seek(0, os.SEEK_SET)
            (whole := File(joined, name)).size = size
            yield whole
