import errno
import ipaddress
import os
import socket
import time
from argparse import ArgumentParser
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management import CommandError
from django.db import connections

from monitor.system.address import in_url
from monitor.system.database import DatabaseCommand
from monitor.system.supervisor import stop_with_supervisor

PORT_PATIENCE_S = 5  # the web server of a supervisor that was killed takes a moment to let go


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 to be reachable from other machines")
    parser.add_argument("--port", type=int, default=8000)


def listen(host: str, port: int) -> socket.socket:
    deadline = time.monotonic() + PORT_PATIENCE_S
    while True:
        try:
            return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except (OSError, OverflowError) as error:
            if getattr(error, "errno", None) != errno.EADDRINUSE or time.monotonic() > deadline:
                raise CommandError(f"Cannot listen on {host}, port {port}: {error}") from error
        time.sleep(0.1)


def is_everywhere(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_unspecified


class Command(DatabaseCommand):
    help = "Runs the web server alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)
        parser.add_argument("--fd", type=int, help="serve on this inherited socket instead")

    def handle(self, *args: Any, host: str, port: int, fd: int | None, **options: Any) -> None:
        stop_with_supervisor()
        connections.close_all()
        listener = listen(host, port) if fd is None else socket.socket(fileno=fd)
        if "EMBERWATCH_ALLOWED_HOSTS" not in os.environ:
            # On a field network, drones use whatever address the laptop was given today.
            settings.ALLOWED_HOSTS += ["*" if is_everywhere(listener) else in_url(host)]
        config = uvicorn.Config(
            "monitor.asgi:application",
            http="monitor.accounts.connections:BoundedHttp",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            ws_max_size=1024,
            timeout_graceful_shutdown=5,
        )
        uvicorn.Server(config).run([listener])
