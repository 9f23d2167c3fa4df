import os
import re
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from rich.prompt import Prompt

from agent.card import NAME_LENGTH, Labels
from agent.errors import PushError
from agent.files import as_text
from agent.push import INTERRUPTED, Orders, push
from agent.terminal import console, plain

CANNOT_RUN = 2


class Command(BaseCommand):
    help = (
        "Sends a card, files, a watched folder or a stream to a server. "
        "Exits with 1 if any file could not be read, and with 2 if it could not run."
    )
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("sources", nargs="*", metavar="PATH|URL")
        parser.add_argument("--server", required=True, metavar="URL")
        parser.add_argument("--token", help="or set EMBERWATCH_TOKEN, which other users of this machine cannot see")
        parser.add_argument("--watch", action="store_true", help="keep sending what appears in the folder")
        parser.add_argument("--listen", action="store_true", help="wait at the stream's address for a drone to publish")
        parser.add_argument(
            "--mavlink", metavar="CONNECTION", help="udp:HOST:PORT, tcp:HOST:PORT, PORT,BAUD or a .tlog"
        )
        parser.add_argument("--onboard", action="store_true", help="analyse here, and send alerting frames first")
        age = parser.add_mutually_exclusive_group()
        age.add_argument("--archive", action="store_true", help="old imagery, which sounds no alarm")
        age.add_argument("--current", action="store_true", help="a current flight, which is the default")
        parser.add_argument("--flight", metavar="NAME")
        parser.add_argument("--mop-up", action="store_true", help="also list faint heat, for review")
        parser.add_argument("--no-wait", action="store_true", help="exit once a card is sent, before it is analysed")
        parser.add_argument("--json", action="store_true", help="a line of JSON for each file")
        parser.add_argument("--spool", type=Path, metavar="DIR", help="where to keep what is still to send")
        parser.add_argument("--spool-mb", type=float, default=1000, metavar="MB", help="room for a stream's frames")

    def handle(self, *args: Any, sources: list[str], **options: Any) -> None:
        try:
            status = push(_orders(sources, options))
        except PushError as error:
            raise CommandError(plain(error).plain, returncode=CANNOT_RUN) from error
        except (KeyboardInterrupt, EOFError):  # at the question
            status = INTERRUPTED
        if status:
            sys.exit(status)


def _orders(sources: list[str], options: dict[str, Any]) -> Orders:
    stream = next((source for source in sources if re.match(r"\w+://", source)), None)
    paths = () if stream else tuple(Path(os.path.abspath(source)) for source in sources)  # noqa: PTH100 - keeps links
    if not sources and not options["mavlink"]:
        raise PushError("Give files, a folder, a stream's address or --mavlink.")
    if stream and len(sources) > 1:
        raise PushError("Give a stream's address alone.")
    if missing := [path for path in paths if not os.path.lexists(path)]:
        raise PushError(f"There is no {missing[0]}.")
    if options["watch"] and not (len(paths) == 1 and paths[0].is_dir()):
        raise PushError("--watch takes one folder.")
    if options["listen"] and not stream:
        raise PushError("--listen takes a stream's address.")
    if len(flight := as_text(options["flight"] or "").strip()) > NAME_LENGTH:
        raise PushError(f"A flight's name may have {NAME_LENGTH} characters.")
    if not 0 < options["spool_mb"] < 1e9:
        raise PushError("--spool-mb must be a size above 0.")
    onboard = None
    if options["onboard"]:
        from monitor.ingest.configuration import pipeline_options  # late: it brings NumPy and OpenCV

        onboard = pipeline_options()
    is_card = bool(paths) and not options["watch"]
    archive = options["archive"] or (is_card and not options["current"] and _says_it_is_an_archive())
    return Orders(
        server=options["server"],
        token=(options["token"] or os.environ.get("EMBERWATCH_TOKEN", "")).strip(),
        spool_dir=options["spool"] or settings.DATA_DIR / "spool",
        labels=Labels(flight or None, options["mop_up"], archive),
        paths=paths,
        watch=options["watch"],
        stream=stream,
        listen=options["listen"],
        spool_bytes=int(options["spool_mb"] * 1e6),
        mavlink=options["mavlink"],
        onboard=onboard,
        wait=not options["no_wait"],
        as_json=options["json"],
    )


def _says_it_is_an_archive() -> bool:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    question = "Is this a current flight, or an archive that should sound no alarm?"
    return Prompt.ask(question, choices=["current", "archive"], default="current", console=console) == "archive"
