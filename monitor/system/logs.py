"""Whatever is logged while an upload is being worked on carries its id, whichever module logs it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from uuid import UUID

_upload_id: ContextVar[UUID | None] = ContextVar("upload_id", default=None)


@contextmanager
def about_upload(upload_id: UUID) -> Iterator[None]:
    earlier = _upload_id.set(upload_id)
    try:
        yield
    finally:
        _upload_id.reset(earlier)


def add_upload_id(record: logging.LogRecord) -> bool:
    if upload_id := _upload_id.get():
        record.upload_id = str(upload_id)
    return True


class LineFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        line = super().formatMessage(record)
        return f"{line} [upload {record.upload_id}]" if hasattr(record, "upload_id") else line
