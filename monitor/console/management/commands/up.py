from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connections

from monitor.accounts.links import first_admin_path
from monitor.ingest.configuration import pipeline_options
from monitor.system.address import in_url, recording_address
from monitor.system.database import DatabaseCommand
from monitor.system.management.commands.web import add_address_arguments, is_everywhere, listen
from monitor.system.supervisor import Child, supervise


class Command(DatabaseCommand):
    help = "Runs the web server and all that works behind it, and restarts any that dies. Ctrl-C stops them all."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        pipeline_options()  # a bad setting is reported once, here, and not by a worker that keeps restarting
        # The socket is held here, so that clients wait through a restart instead of being refused.
        with listen(host, port) as listener, recording_address(listener):
            name = "localhost" if is_everywhere(listener) else in_url(host)
            url = settings.PUBLIC_URL or f"http://{name}:{listener.getsockname()[1]}"
            self.stdout.write(f"Emberwatch is at {url}/ and keeps its data in {settings.DATA_DIR}")
            if path := first_admin_path():
                self.stdout.write(f"Create the first admin with this one-time link:\n\n    {url}{path}\n")
            self.stdout.flush()
            connections.close_all()

            descriptor = listener.fileno()
            web = Child(["web", "--host", host, "--fd", str(descriptor)], [descriptor])
            supervise([web, Child(["worker"]), Child(["streams"]), Child(["scheduler"]), Child(["trainer"])])
