import gc
import os
from collections.abc import Awaitable, Callable

import django
from channels.routing import ProtocolTypeRouter, URLRouter
from channels.security.websocket import WebsocketDenier
from django.urls import re_path


def _application() -> Callable[..., Awaitable[None]]:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "monitor.settings")
    django.setup(set_prefix=False)

    # These import models, which needs the set-up that the line above does.
    from monitor.accounts.gate import Gate
    from monitor.accounts.threads import Handler
    from monitor.urls import sockets  # which imports every view

    pages = Handler()
    gc.freeze()  # or each full collection walks all that has been imported, and stalls a request for 100 ms
    any_other = re_path("", WebsocketDenier.as_asgi())
    return Gate(ProtocolTypeRouter({"http": pages, "websocket": URLRouter([*sockets, any_other])}))


application = _application()
