"""django-storages fetches a whole object into memory for its first byte. This fetches only what is read."""

import io
from typing import Any, BinaryIO, cast

from django.core.files import File

from monitor.system.bucket.errors import as_missing


class ObjectFile(File):  # type: ignore[type-arg]
    def __init__(self, client: Any, bucket: str, key: str, name: str) -> None:
        with as_missing(name):
            self.size = client.head_object(Bucket=bucket, Key=key)["ContentLength"]
        super().__init__(cast(BinaryIO, _Reader(client, bucket, key, self.size)), name)

    def close(self) -> None:
        """It holds nothing, and so Django can open it again."""


class _Reader(io.BufferedIOBase):
    def __init__(self, client: Any, bucket: str, key: str, size: int) -> None:
        self._client, self._bucket, self._key, self._size = client, bucket, key, size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        start = self._position
        stop = self._size if size is None or size < 0 else min(start + size, self._size)
        if start >= stop:
            return b""
        # A server that keeps checksums sends one, which boto3 verifies, only when no range is named.
        part = {} if stop - start == self._size else {"Range": f"bytes={start}-{stop - 1}"}
        with as_missing(self._key):
            data: bytes = self._client.get_object(Bucket=self._bucket, Key=self._key, **part)["Body"].read()
        self._position += len(data)
        return data
