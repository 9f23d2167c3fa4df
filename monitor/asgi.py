import gc
import os

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application
from django.urls import get_resolver, re_path


def _application() -> ProtocolTypeRouter:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "monitor.settings")
    pages = get_asgi_application()

    # These import models, which needs the set-up that the line above does.
    from monitor.accounts.gate import BodyGate
    from monitor.live.consumer import LiveConsumer

    get_resolver().url_patterns  # noqa: B018 - imports every view
    gc.freeze()  # or each full collection walks all that has been imported, and stalls a request for 100 ms
    sockets = URLRouter([re_path(r"^ws/live/?$", LiveConsumer.as_asgi())])
    return ProtocolTypeRouter({"http": BodyGate(pages), "websocket": sockets})


application = _application()
