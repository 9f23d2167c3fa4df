"""An admin's browser and a drone's radio, on a site that has just started."""

import secrets
from collections.abc import Mapping
from typing import Any

import httpx
from websockets.sync.client import ClientConnection, connect

from monitor.bench.errors import BenchError
from monitor.bench.site import PATIENCE_S, wait_for

ADMIN = "chief"
Json = dict[str, Any]


class Client:
    def __init__(self, first_admin_link: str, drone_token: str) -> None:
        self.url, self.token = first_admin_link.partition("/setup/")[0], drone_token
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=PATIENCE_S)
        self.request("GET", first_admin_link)
        password = secrets.token_urlsafe()
        self.submit(first_admin_link, {"username": ADMIN, "password1": password, "password2": password})

    def close(self) -> None:
        self.http.close()

    def request(self, method: str, path: str, headers: Mapping[str, str] = {}, **options: Any) -> httpx.Response:
        csrf = {"X-CSRFToken": self.http.cookies.get("csrftoken") or ""}
        response = self.http.request(method, path, headers={**csrf, **headers}, **options)
        if response.is_error:
            raise BenchError(f"{method} {path} answered {response.status_code}: {response.text[:200]}")
        return response

    def as_drone(self, method: str, path: str, headers: Mapping[str, str] = {}, **options: Any) -> httpx.Response:
        return self.request(method, path, {"Authorization": f"Bearer {self.token}", **headers}, **options)

    def get(self, path: str, **parameters: Any) -> Any:
        return self.request("GET", f"/api/v1/{path}", params=parameters).json()

    def post(self, path: str, **body: Any) -> Any:
        return self.request("POST", f"/api/v1/{path}", json=body).json()

    def submit(self, path: str, fields: Json, **files: tuple[str, bytes]) -> str:
        """A page's form. Gives the page that it leads to."""
        response = self.request("POST", path, data=fields, files=files)
        if not response.is_redirect:
            raise BenchError(f"The form at {path} was not accepted.")
        return response.headers["Location"]

    def upload(self, content: bytes, **fields: Any) -> str:
        files = {"file": ("frame", content)}
        return str(self.as_drone("POST", "/api/v1/uploads", files=files, data=fields).json()["id"])

    def result(self, upload_id: str) -> Json:
        def finished() -> Json | None:
            upload: Json = self.get(f"uploads/{upload_id}")
            if upload["status"] == "failed":
                raise BenchError(f"An upload was not analysed: {upload['error']}")
            return upload if upload["status"] == "done" else None

        return wait_for(finished, "an analysis")

    def frame(self, upload_id: str) -> Json:
        return dict(self.get(f"frames/{self.result(upload_id)['frame_id']}"))

    def wait_until_analysed(self, upload_ids: list[str]) -> None:
        """Analysers finish out of turn, and asking after each upload would be timed too, so the queue is asked."""
        self.result(upload_ids[-1])
        wait_for(lambda: not self.get("status")["queue"]["depth"], "the queue")

    def socket(self) -> ClientConnection:
        headers = {"Origin": self.url, "Cookie": f"sessionid={self.http.cookies['sessionid']}"}
        address = f"ws{self.url.removeprefix('http')}/ws/live"
        return connect(address, additional_headers=headers, proxy=None, max_queue=None, open_timeout=PATIENCE_S)
