"""Sends a card once, waits for its analysis, and accounts for every file."""

import asyncio
from pathlib import PurePosixPath

from agent.card import Card, Labels, Manifest, Row
from agent.errors import PushError, RefusedError
from agent.parcel import Parcel, Rank
from agent.progress import CardProgress
from agent.sender import Sender
from agent.server import Server
from agent.spool import Spool
from inference.media.names import VIDEO_SUFFIXES

POLL_S = 1
SUMMARY_EVERY_S = 3  # while sending, when the link has better things to carry
SYSTEM_FOLDERS = (".", "$RECYCLE.BIN", "System Volume Information", "lost+found")


class CardImport:
    def __init__(self, server: Server, spool: Spool, sender: Sender, manifest: Manifest, onboard: bool) -> None:
        self._server, self._spool, self._sender = server, spool, sender
        self._manifest, self._onboard = manifest, onboard

    async def run(self, labels: Labels, wait: bool) -> tuple[Row, list[Row]]:
        """The card's summary, and a row for each file."""
        patiently = self._server.patiently
        self._spool.clear()  # the server knows what is still to send
        try:
            card = await patiently(lambda: Card.post(self._server, self._manifest, labels.as_fields()))
        except RefusedError as error:
            raise PushError(f"The server refused the card: {error}") from error
        with CardProgress(sum(file.size for file in self._manifest.files.values())) as progress:
            while True:
                summary = await patiently(card.summary)
                progress.show_analysis(summary)
                if summary["counts"].get("unsent"):
                    await self._send(card, await patiently(lambda: card.rows("unsent")), labels, progress)
                elif wait and not summary["finished"]:
                    progress.show_sending(0)
                    await asyncio.sleep(POLL_S)
                else:
                    break
        unlisted = [_unlisted_row(path, why) for path, why in self._manifest.unlisted.items()]
        return summary, await patiently(card.rows) + unlisted

    async def _send(self, card: Card, rows: list[Row], labels: Labels, progress: CardProgress) -> None:
        async def on_finished(parcel: Parcel, failure: Exception | None) -> None:
            if failure:  # refusals too: one made by a proxy, or before the form is read, is not on the card
                await card.mark_unreadable(parcel.fields["card_file"], str(failure))

        self._spool.add(self._parcel(row, turn, labels) for turn, row in enumerate(sorted(rows, key=_sending_order)))
        showing = asyncio.create_task(self._show(card, progress))
        try:
            await self._sender.drain(on_finished)
        finally:
            showing.cancel()
            await asyncio.gather(showing, return_exceptions=True)
        progress.show_sending(0)

    async def _show(self, card: Card, progress: CardProgress) -> None:
        async def sending() -> None:
            while True:
                progress.show_sending(self._spool.waiting()[1] - self._sender.transfers.sent_of_current)
                await asyncio.sleep(POLL_S / 2)

        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(sending())
            while True:
                await asyncio.sleep(SUMMARY_EVERY_S)
                progress.show_analysis(await self._server.patiently(card.summary))

    def _parcel(self, row: Row, turn: int, labels: Labels) -> Parcel:
        file, is_video = self._manifest.files[row["path"]], _is_video(row)
        fields = {"card_file": row["id"]} | ({"archive": True} if labels.archive else {})
        to_screen = self._onboard and not is_video and not row["is_telemetry"]
        return Parcel(row["path"], file, file.size, Rank.BACKLOG, turn, file.modified, fields, is_video, to_screen)


def _is_video(row: Row) -> bool:
    return PurePosixPath(row["path"]).suffix.lower() in VIDEO_SUFFIXES


def _sending_order(row: Row) -> tuple[bool, bool, str]:
    """The server needs an SRT before its video, and stills tell more for each byte than videos do."""
    return not row["is_telemetry"], _is_video(row), row["path"]


def _unlisted_row(path: str, why: str) -> Row:
    is_system = any(part.startswith(SYSTEM_FOLDERS) for part in PurePosixPath(path).parts)
    return {"path": path, "outcome": "skipped" if is_system else "unreadable", "reason": why}
