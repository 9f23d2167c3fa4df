"""The HTTP API, with each failure sorted by what to do about it."""

import asyncio
import random
import socket
import ssl
import struct
import sys
from collections.abc import Awaitable, Callable, Container
from typing import Any, TypeVar

import httpx

from agent.errors import LinkDownError, PushError, RefusedError, TryLaterError
from agent.terminal import say, warn

T = TypeVar("T")

LONGEST_BACKOFF_S = 15
TIMEOUT = httpx.Timeout(120, connect=10)

# On closing, the kernel would go on sending what it has buffered, and an interrupted file would keep the link.
SOCKET_OPTIONS = [(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0))]
if sys.platform == "linux":  # notice a radio that has gone silent well before the timeout that a busy server needs
    SOCKET_OPTIONS.append((socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, struct.pack("i", 30_000)))


class Server:
    def __init__(self, address: str, token: str) -> None:
        if not token:
            raise PushError("Give a token with --token or EMBERWATCH_TOKEN. `emberwatch add_drone NAME` makes one.")
        if not (token.isascii() and token.isprintable()):
            raise PushError("The token holds characters that no token has. Copy it again.")
        self.address = _checked(address)
        self._http = httpx.AsyncClient(
            base_url=f"{self.address}/api/v1/",
            headers={"Authorization": f"Bearer {token}"},
            timeout=TIMEOUT,
            transport=httpx.AsyncHTTPTransport(socket_options=SOCKET_OPTIONS),
        )
        self._recognised = False
        self._trouble = ""

    async def close(self) -> None:
        await self._http.aclose()

    async def greet(self) -> None:
        """Returns once the server is reached. An upload of nothing tests the address, the token and its role."""
        response = await self.patiently(lambda: self.request("POST", "uploads", expecting={422}))
        if not _detail(response):
            raise self._stranger(response)
        self._recognised = True

    async def request(self, method: str, path: str, expecting: Container[int] = (), **options: Any) -> httpx.Response:
        """Gives a success, or a status in `expecting`."""
        try:
            response = await self._http.request(method, path, **options)
        except (httpx.RequestError, ssl.SSLError) as error:
            cause = _root_of(error)
            if type(cause) in (ssl.SSLError, ssl.SSLCertVerificationError) and not self._recognised:
                raise PushError(f"There is no secure connection to {self.address}: {cause}") from error
            raise LinkDownError(f"Cannot reach {self.address} ({str(cause) or type(error).__name__}).") from error
        status = response.status_code
        if response.is_success or status in expecting:
            if self._trouble:
                self._trouble = ""
                say("The server answers again.")
            return response
        detail = _detail(response)
        reason = detail or f"{status} {response.reason_phrase}."
        if status in (401, 403) and (detail or method == "HEAD"):
            raise PushError(f"The server does not accept this token: {reason}")
        if status in (413, 422):
            raise RefusedError(reason)
        if status in (408, 429, 502, 503, 504, 507):
            raise LinkDownError(f"The server cannot take anything now: {reason}", _retry_after_s(response))
        if status in (409, 423) or (status >= 500 and status != 501):
            raise TryLaterError(reason)
        if status == 404 and detail and self._recognised:
            raise PushError(f"The server answers: {detail} Run the command again.")
        raise self._stranger(response)

    async def json(self, method: str, path: str, **options: Any) -> Any:
        response = await self.request(method, path, **options)
        try:
            return response.json()
        except ValueError:
            raise self._stranger(response) from None

    async def patiently(self, call: Callable[[], Awaitable[T]]) -> T:
        attempts = 0
        while True:
            try:
                return await call()
            except (LinkDownError, TryLaterError) as error:
                await self.wait_out(error, attempts)
                attempts += 1

    async def wait_out(self, trouble: Exception, attempts: int) -> None:
        if str(trouble) != self._trouble:
            self._trouble = str(trouble)
            warn(f"{trouble} Nothing is lost; trying again.")
        asked_s = trouble.retry_after_s if isinstance(trouble, LinkDownError) else 0
        await asyncio.sleep(max(backoff_s(attempts), asked_s))

    def _stranger(self, response: httpx.Response) -> Exception:
        """At the start that is a wrong address. Later it is a hotspot's login page or a proxy, and will pass."""
        answer = f"{self.address} answers {response.status_code} {response.reason_phrase}, not as Emberwatch does."
        if self._recognised:
            return LinkDownError(answer)
        if response.has_redirect_location:
            return PushError(f"{answer} It redirects to {response.headers['location']}; check --server.")
        if response.status_code == 400:
            return PushError(f"{answer} Check --server, and that the server's EMBERWATCH_ALLOWED_HOSTS has this name.")
        return PushError(f"{answer} Check --server.")


def backoff_s(attempts: int) -> float:
    """Jittered, so that a fleet does not return to a restarted server all at once."""
    return min(0.5 * 2.0 ** min(attempts, 10), LONGEST_BACKOFF_S) * random.uniform(0.7, 1)


def _retry_after_s(response: httpx.Response) -> float:
    """Capped, since a proxy's hour must not hold back a fire."""
    seconds = response.headers.get("Retry-After", "")
    return min(float(seconds), LONGEST_BACKOFF_S) if seconds.isdecimal() else 0


def _checked(address: str) -> str:
    try:
        url = httpx.URL(address)
    except (httpx.InvalidURL, UnicodeError):
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.query or url.userinfo or (url.port or 0) > 65535:
        raise PushError(f"--server must look like https://fires.example.org or http://10.0.0.5:8000, not {address!r}.")
    return str(url.copy_with(fragment=None)).rstrip("/")


def _detail(response: httpx.Response) -> str:
    try:
        detail = response.json()["detail"]
    except (ValueError, KeyError, TypeError):
        return ""
    return detail if isinstance(detail, str) else ""


def _root_of(error: BaseException) -> BaseException:
    while isinstance(cause := error.__cause__ or error.__context__, Exception) and not isinstance(error, ssl.SSLError):
        error = cause
    return error
