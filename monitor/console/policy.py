"""The Content-Security-Policy: only this site's own files run, and only requests for map tiles leave."""

from collections.abc import Callable
from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponseBase

from monitor.maps.catalogue import online_maps


class ContentSecurityPolicy:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response, self._policy = get_response, _policy()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self._get_response(request)
        response.setdefault("Content-Security-Policy", self._policy)
        return response


def _policy() -> str:
    tile_servers = [f"{url.scheme}://{url.netloc}" for each in online_maps() if (url := urlsplit(each.tiles)).netloc]
    sources = {
        "default-src": ["'self'"],
        "connect-src": ["'self'", *tile_servers],
        "img-src": ["'self'", "data:", "blob:", *tile_servers],
        "style-src-attr": ["'unsafe-inline'"],  # places a box on its picture
        "form-action": ["'self'"],
        **{name: ["'none'"] for name in ("base-uri", "frame-ancestors", "object-src")},
    }
    return "; ".join(" ".join([name, *allowed]) for name, allowed in sources.items())
