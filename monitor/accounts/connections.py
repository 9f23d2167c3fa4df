"""Limits that uvicorn's httptools protocol lacks: it gathers headers without end, and waits for them for ever."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MOST_HEAD_BYTES = 64_000
HEAD_PATIENCE_S = 30


class BoundedHttp(HttpToolsProtocol):
    _unparsed_bytes = 0
    _patience: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_head()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._unparsed_bytes += len(data)
        super().data_received(data)
        if self._unparsed_bytes > MOST_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The request's headers are over the limit of {MOST_HEAD_BYTES // 1000} kB.")
        elif self.transport.get_protocol() is self and (not self.cycle or self.cycle.response_complete):
            self._await_head()  # any byte stops uvicorn's own keep-alive timer

    def on_headers_complete(self) -> None:
        self._unparsed_bytes = 0
        self._stop_waiting()
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._unparsed_bytes = 0
        self._stop_waiting()
        super().on_body(body)

    def _await_head(self) -> None:
        self._patience = self._patience or self.loop.call_later(HEAD_PATIENCE_S, self.transport.close)

    def _stop_waiting(self) -> None:
        if self._patience:
            self._patience.cancel()
        self._patience = None
