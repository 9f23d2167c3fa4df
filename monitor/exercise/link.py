"""A simulated drone's radio: the same HTTP API that a real one uses."""

from typing import Any

import httpx

from monitor.exercise.errors import ExerciseError

TIMEOUT_S = 15


class RefusedPictureError(ExerciseError):
    pass


class Link:
    def __init__(self, server: str) -> None:
        self.server = server.rstrip("/")
        self._http = httpx.Client(timeout=TIMEOUT_S, trust_env=False)  # a proxy has no business with these tokens

    def close(self) -> None:
        self._http.close()

    def check(self) -> None:
        self._request("GET", "/livez")

    def report(self, token: str, telemetry: dict[str, Any]) -> None:
        self._request("POST", "/api/v1/telemetry", token, json=telemetry)

    def upload(self, token: str, name: str, content: bytes, fields: dict[str, Any]) -> str:
        return str(
            self._request("POST", "/api/v1/uploads", token, files={"file": (name, content)}, data=fields).json()["id"]
        )

    def outcome(self, token: str, upload_id: str) -> str | None:
        """The verdict, or why there is none. None until it has been analysed."""
        upload = self._request("GET", f"/api/v1/uploads/{upload_id}", token).json()
        return {"done": upload["verdict"], "failed": f"not analysed. {upload['error']}"}.get(upload["status"])

    def _request(self, method: str, path: str, token: str = "", **options: Any) -> httpx.Response:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        try:
            response = self._http.request(method, self.server + path, headers=headers, **options)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ExerciseError(f"The server at {self.server} cannot be reached: {error}") from error
        if response.is_success:
            return response
        is_json = response.headers.get("Content-Type", "").startswith("application/json")
        cause = response.json().get("detail") if is_json else response.reason_phrase
        if "files" in options and response.status_code in (413, 422):
            raise RefusedPictureError(cause)
        hint = " It must use this command's database." if response.status_code == 401 else ""
        raise ExerciseError(f"{self.server}{path} answered {response.status_code}: {cause}{hint}")
