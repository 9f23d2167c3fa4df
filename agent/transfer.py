"""One file to the server: in one request if it is small, otherwise by tus, so that it resumes."""

import asyncio
import json
from base64 import b64encode
from collections.abc import AsyncIterator, Mapping
from typing import Any

from agent.errors import RefusedError, TryLaterError
from agent.files import File
from agent.server import Server
from agent.spool import Spool

RESUMABLE_BYTES = 1_000_000  # half a minute of a poor radio link: more is too much to send twice
CHUNK_BYTES = 8_000_000
BLOCK_BYTES = 250_000
TUS = {"Tus-Resumable": "1.0.0"}
GONE = {404, 410}
NO_ROOM = 507


class Transfers:
    def __init__(self, server: Server, spool: Spool) -> None:
        self._server, self._spool = server, spool
        self.sent_of_current = 0
        """Bytes of the large file in progress, for the progress bar."""

    async def send_bytes(self, name: str, data: bytes, fields: Mapping[str, Any]) -> None:
        form = {key: _as_field(value) for key, value in fields.items()}
        await self._server.json("POST", "uploads", files={"file": (name, data)}, data=form)

    async def send_file(self, name: str, file: File, fields: Mapping[str, Any]) -> None:
        if file.size <= RESUMABLE_BYTES:
            return await self.send_bytes(name, await asyncio.to_thread(file.read), fields)
        lasting = {key: value for key, value in fields.items() if key != "priority"}
        key = json.dumps([str(file.path), file.size, file.modified_ns, lasting], sort_keys=True)
        try:
            await self._resume(key, name, file, fields)
        except RefusedError:
            self._spool.forget_resumable(key)
            raise
        finally:
            self.sent_of_current = 0
        return None

    async def _resume(self, key: str, name: str, file: File, fields: Mapping[str, Any]) -> None:
        url, response = self._spool.resumable(key), None
        if url:
            response = await self._server.request("HEAD", url, GONE, headers=TUS)
        if not url or not response or response.status_code in GONE:
            url, response = await self._create(name, file, fields), None
            self._spool.keep_resumable(key, url)
        # A whole file with no id was cut off while the server took it in. A PATCH of nothing finishes that.
        while not response or "Upload-Id" not in response.headers:
            start = int(response.headers["Upload-Offset"]) if response else 0
            end = min(start + CHUNK_BYTES, file.size)
            headers = TUS | {
                "Content-Type": "application/offset+octet-stream",
                "Content-Length": str(end - start),
                "Upload-Offset": str(start),
            }
            blocks = self._blocks(file, start, end)
            response = await self._server.request("PATCH", url, GONE, headers=headers, content=blocks)
            if response.status_code in GONE or (start == end and "Upload-Id" not in response.headers):
                self._spool.forget_resumable(key)
                raise TryLaterError("The server no longer has the part that was sent.")
        self._spool.forget_resumable(key)

    async def _create(self, name: str, file: File, fields: Mapping[str, Any]) -> str:
        values = {"filename": name, **fields}
        metadata = ",".join(f"{key} {b64encode(_as_field(value).encode()).decode()}" for key, value in values.items())
        headers = TUS | {"Upload-Length": str(file.size), "Upload-Metadata": metadata}
        response = await self._server.request("POST", "resumable/", {NO_ROOM}, headers=headers)
        if response.status_code == NO_ROOM:  # smaller files may still fit
            raise TryLaterError("Its disk has no room for this file.")
        # Only the last part: behind a proxy the server may not know its own address, and the token goes nowhere else.
        return f"resumable/{response.headers.get('Location', '').rpartition('/resumable/')[2]}"

    async def _blocks(self, file: File, start: int, end: int) -> AsyncIterator[bytes]:
        for offset in range(start, end, BLOCK_BYTES):
            self.sent_of_current = offset
            yield await asyncio.to_thread(file.read, offset, min(BLOCK_BYTES, end - offset))


def _as_field(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
