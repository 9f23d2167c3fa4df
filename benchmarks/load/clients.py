"""Drones and consoles, as light as can be, since they share the server's cores."""

import json
import threading
import time
from contextlib import suppress
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

import httpx

from tests.site import Site

POSE = {"lon": -8.4, "height_m": 120, "yaw": 0, "pitch": -60, "hfov": 70}
POLL_S = 2


class Caller:
    def __init__(self, site: Site, token: str) -> None:
        self._connection = HTTPConnection(urlsplit(site.url).netloc)
        self._authorised = {"Authorization": f"Bearer {token}"}

    def get(self, path: str) -> bytes:
        self._connection.request("GET", f"/api/v1/{path}", headers=self._authorised)
        return self._answer(200)

    def upload(self, picture: bytes, place: int) -> tuple[str, float]:
        """The upload's id, and when its last byte left. Places are a kilometre apart."""
        pose = POSE | {"lat": 30 + place % 1000 / 100, "lon": -8.4 + place // 1000 / 50}
        form = httpx.Request("POST", "/", files={"file": picture}, data=pose)
        headers = {**self._authorised, "Content-Type": form.headers["Content-Type"]}
        self._connection.request("POST", "/api/v1/uploads", form.read(), headers)
        sent_at = time.perf_counter()
        return json.loads(self._answer(202))["id"], sent_at

    def waiting(self) -> int:
        return int(json.loads(self.get("status"))["queue"]["depth"])

    def _answer(self, status: int) -> bytes:
        response = self._connection.getresponse()
        body = response.read()
        assert response.status == status, (response.status, body)
        return body


class Console:
    """Does what the page does: listens, polls the status, and fetches the thumbnail of whatever it is told of."""

    def __init__(self, site: Site, token: str, closing: threading.Event) -> None:
        self.heard_at: dict[str, float] = {}
        """For each upload that opened an incident."""
        self._site, self._token, self._closing = site, token, closing
        self._unseen: list[int] = []

    def listen(self) -> None:
        with self._site.socket(headers={"Authorization": f"Bearer {self._token}"}) as socket:
            while not self._closing.is_set():
                with suppress(TimeoutError):
                    self._hear(json.loads(socket.recv(1)))

    def poll(self) -> None:
        caller = Caller(self._site, self._token)
        while not self._closing.wait(POLL_S):
            caller.get("status?shared=true")
            while self._unseen:
                caller.get(f"frames/{self._unseen.pop()}/picture?thumbnail=true")

    def _hear(self, event: dict[str, Any]) -> None:
        if event["type"] == "incident.opened":
            self.heard_at[event["upload_id"]] = time.perf_counter()
        if subject := event.get("incident") or event.get("sighting"):
            self._unseen.append(subject["frame_id"])
