"""A set of files as the server's card: the server plans it, and keeps the account of what it has."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agent.errors import PushError, UnreadableError
from agent.files import File, as_text, files_under, sidecar_of
from agent.server import Server
from inference.media.names import VIDEO_SUFFIXES

MAX_FILES = 50_000
PAGE = 5000
NAME_LENGTH = 120

Row = dict[str, Any]


@dataclass(frozen=True)
class Labels:
    """What the pilot says about the imagery."""

    flight: str | None = None
    mop_up: bool = False
    archive: bool = False

    def as_fields(self) -> dict[str, Any]:
        fields = {"flight": self.flight, "mode": self.mop_up and "mop-up", "archive": self.archive}
        return {name: value for name, value in fields.items() if value}


@dataclass
class Manifest:
    root: Path
    name: str
    files: dict[str, File] = field(default_factory=dict)
    unlisted: dict[str, str] = field(default_factory=dict)
    """What could not even be listed, and why."""

    @classmethod
    def of(cls, paths: Sequence[Path]) -> "Manifest":
        root = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths]))
        manifest = cls(root, as_text((paths[0] if len(paths) == 1 else root).name)[:NAME_LENGTH] or "card")
        found: dict[Path, File] = {}
        for path in paths:
            if path.is_dir():
                found |= {file.path: file for file in files_under(path, manifest._note_unlisted)}
                continue
            try:
                found[path] = File.at(path)
            except UnreadableError as error:
                manifest._note_unlisted(path, str(error))
            if path.suffix.lower() in VIDEO_SUFFIXES and (sidecar := sidecar_of(path)):
                found[sidecar.path] = sidecar
        if len(found) > MAX_FILES:
            raise PushError(f"A card holds {MAX_FILES:,} files, and this has {len(found):,}. Push it in parts.")
        for path in sorted(found):
            name = manifest._name_of(path)
            while name in manifest.files:  # one name really holds the %XX that stands for another's bytes
                name = f"%{name}"
            manifest.files[name] = found[path]
        return manifest

    def _name_of(self, path: Path) -> str:
        return as_text(path.relative_to(self.root).as_posix())

    def _note_unlisted(self, path: Path, why: str) -> None:
        self.unlisted[self._name_of(path)] = why


@dataclass(frozen=True)
class Card:
    server: Server
    id: str

    @classmethod
    async def post(cls, server: Server, manifest: Manifest, fields: dict[str, Any]) -> "Card":
        """The same manifest gives the same card, which is how an import resumes."""
        files = [
            {"path": name, "size": file.size, "modified": max(int(file.modified), 0)}
            for name, file in manifest.files.items()
        ]
        body = {"name": manifest.name, "archive": False, **fields, "files": files}
        return cls(server, (await server.json("POST", "cards", json=body))["id"])

    async def summary(self) -> Row:
        summary: Row = await self.server.json("GET", f"cards/{self.id}")
        return summary

    async def rows(self, *outcomes: str) -> list[Row]:
        rows: list[Row] = []
        while True:
            query = {"outcome": outcomes, "limit": PAGE, "offset": len(rows)}
            page = await self.server.json("GET", f"cards/{self.id}/files", params=query)
            rows += page["items"]
            if not page["items"] or len(rows) >= page["count"]:
                return rows

    async def mark_unreadable(self, file_id: object, reason: str) -> None:
        await self.server.request("POST", f"cards/{self.id}/files/{file_id}/unreadable", json={"reason": reason})
