"""The Content-Security-Policy: only this site's own files run, and only requests for map tiles leave."""

from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from monitor.maps.catalogue import online_maps


class ContentSecurityPolicy(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        tile_servers = [
            f"{url.scheme}://{url.netloc}" for each in online_maps() if (url := urlsplit(each.tiles)).netloc
        ]
        sources = {
            "default-src": ["'self'"],
            "connect-src": ["'self'", *tile_servers],
            "img-src": ["'self'", "data:", "blob:", *tile_servers],
            "style-src-attr": ["'unsafe-inline'"],  # places a box on its picture
            "form-action": ["'self'"],
            **{name: ["'none'"] for name in ("base-uri", "frame-ancestors", "object-src")},
        }
        policy = "; ".join(" ".join([name, *allowed]) for name, allowed in sources.items())
        response.setdefault("Content-Security-Policy", policy)
        return response
