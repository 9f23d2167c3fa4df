"""A file as a response. Under ASGI, Django's own reads the file whole, and it knows no ranges."""

import re
from collections.abc import AsyncIterator

from asgiref.sync import sync_to_async
from django.core.files import File
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

CHUNK_BYTES = 1 << 20


def download(file: "File[bytes]", name: str, content_type: str, wanted_range: str) -> HttpResponseBase:
    """A range of any form but `bytes=FIRST-` or `bytes=FIRST-LAST` gets the whole file, as HTTP allows."""
    asked = re.fullmatch(r"bytes=([0-9]{1,18})-([0-9]{1,18})?", wanted_range)
    start = int(asked[1]) if asked else 0
    stop = min(int(asked[2]) + 1, file.size) if asked and asked[2] else file.size
    if asked and start >= stop:
        with file:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{file.size}"})

    async def chunks() -> AsyncIterator[bytes]:
        with file:
            file.seek(start)
            for position in range(start, stop, CHUNK_BYTES):
                yield await sync_to_async(file.read)(min(CHUNK_BYTES, stop - position))

    headers = {
        "Accept-Ranges": "bytes",
        "Content-Length": stop - start,
        "Content-Disposition": content_disposition_header(True, name),
        **({"Content-Range": f"bytes {start}-{stop - 1}/{file.size}"} if asked else {}),
    }
    return StreamingHttpResponse(chunks(), content_type, status=206 if asked else 200, headers=headers)
