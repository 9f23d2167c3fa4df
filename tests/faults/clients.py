"""Drones and consoles that behave as real ones do when the server fails them: they try again."""

import json
import threading
import time
from collections import Counter
from contextlib import suppress

import httpx
from websockets.exceptions import WebSocketException

from tests.site import wait_for

RETRY_S = 0.25


class Fleet:
    def __init__(self, site, tokens):
        self._site, self._tokens = site, tokens
        self.accepted = {}
        self.answers = Counter()

    def send(self, picture, drone=0):
        def attempt():
            name, content, fields = picture
            with suppress(httpx.TransportError):
                answer = self._site.request(
                    "POST", "uploads", self._tokens[drone], files={"file": (name, content)}, data=fields
                )
                self.answers[answer.status_code] += 1
                if answer.status_code == 202:
                    self.accepted[answer.json()["id"]] = name
                    return answer.json()["id"]
            return time.sleep(RETRY_S)

        return wait_for(attempt, "an upload to be accepted")


class Console:
    """Keeps all that it hears, and reconnects from the last of it. One with `events_a_visit` also hangs up itself."""

    def __init__(self, site, events_a_visit=None):
        self._site, self._events_a_visit = site, events_a_visit
        self.events = []
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._listen, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._thread.join()

    def has_heard_of(self, upload_id):
        return any(event.get("upload_id") == upload_id for event in self.events)

    def _listen(self):
        while not self._closing.wait(RETRY_S):
            with suppress(OSError, WebSocketException):
                self._visit()

    def _visit(self):
        before = len(self.events)
        with self._site.socket(self.events[-1]["seq"] if self.events else 0) as socket:
            while not self._closing.is_set() and len(self.events) - before != self._events_a_visit:
                with suppress(TimeoutError):
                    self.events.append(json.loads(socket.recv(RETRY_S)))
