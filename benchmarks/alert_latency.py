"""From the end of a 1080p upload to its event on the WebSocket, on an idle system.

    python -m benchmarks.alert_latency FOLDER_OF_FIRE_PICTURES [PATTERN]

With TEST_DATABASE_URL and TEST_REDIS_URL set, it measures PostgreSQL and Redis too.
"""

import os
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import nullcontext, redirect_stdout
from io import BytesIO, StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
from PIL import Image, ImageOps

from tests.site import Site, next_event, server_urls

IDLE_S = 0.3


def as_1080p(path: Path) -> bytes:
    with Image.open(path) as image:
        ImageOps.fit(image.convert("RGB"), (1920, 1080)).save(encoded := BytesIO(), "JPEG", quality=92)
    return encoded.getvalue()


def send(site: Site, picture: bytes, lat: float) -> tuple[str, float]:
    """The upload's id, and when its last byte left: before the server has stored anything or answered."""
    pose = {"lat": lat, "lon": -8.4, "height_m": 120, "yaw": 0, "pitch": -60, "hfov": 70}
    form = httpx.Request("POST", site.url, files={"file": picture}, data=pose)
    body, sent_at = form.read(), []

    def stream() -> Iterator[bytes]:
        yield body
        sent_at.append(time.perf_counter())

    headers = {**form.headers, "Authorization": f"Bearer {site.drone}"}
    return site.http.post("/api/v1/uploads", content=stream(), headers=headers).json()["id"], sent_at[0]


def latencies_ms(site: Site, pictures: list[bytes]) -> Iterator[float]:
    for index, picture in enumerate(pictures):
        with site.socket() as socket:
            time.sleep(IDLE_S)
            upload_id, sent_at = send(site, picture, lat=30 + 0.1 * index)
            try:
                event = next_event(socket, patience_s=3)
            except TimeoutError:
                assert site.result(upload_id)["verdict"] == "clear"
                continue
            elapsed_s = time.perf_counter() - sent_at
        assert event["upload_id"] == upload_id
        if event["type"] == "incident.opened":
            yield 1000 * elapsed_s


def main(folder: Path, pattern: str = "*.jpg") -> None:
    pictures = [as_1080p(path) for path in sorted(folder.glob(pattern))]
    deployments: dict[str, Any] = {"embedded": lambda: nullcontext({})}
    if "TEST_DATABASE_URL" in os.environ:
        deployments["PostgreSQL + Redis"] = server_urls
    for name, urls in deployments.items():
        with TemporaryDirectory() as scratch, urls() as environment, redirect_stdout(StringIO()):  # noqa: SIM117
            with Site(scratch, **environment).running() as site:
                times = sorted(latencies_ms(site, pictures))
        median, p90 = statistics.median(times), statistics.quantiles(times, n=10)[-1]
        print(f"{name}: {len(times)} alerts, median {median:.0f} ms, p90 {p90:.0f} ms, worst {times[-1]:.0f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
