"""What a backup holds, and the proof that it is whole."""

from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, AwareDatetime, BaseModel, ValidationError

from inference.serving.package import sha256_of

MANIFEST, ROWS, FILES = "manifest.json", "rows.jsonl.gz", "files"
STORED = f"{FILES}/media"

Migration = tuple[str, str]


class BackupError(Exception):
    """The message says why, and what to do."""


def _inside(path: str) -> str:
    if PurePosixPath(path).is_absolute() or ".." in PurePosixPath(path).parts:
        raise ValueError(f"{path} is outside the data folder")
    return path


Inside = Annotated[str, AfterValidator(_inside)]


class Contents(BaseModel):
    """Of the data folder, by paths within it."""

    files: dict[Inside, str] = {}
    """The SHA-256 of each."""
    links: dict[Inside, Inside] = {}
    """Listed and not copied, because the disks that backups go to often have no links."""
    folders: list[Inside] = []
    stored: dict[Inside, str] = {}
    """The SHA-256 of each file in storage, by its name there."""

    @property
    def count(self) -> int:
        return len(self.files) + len(self.stored)


class Manifest(BaseModel):
    format_version: Literal[1] = 1
    made_at: AwareDatetime
    migrations: list[Migration]
    rows: int
    rows_sha256: str
    contents: Contents

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            return cls.model_validate_json((folder / MANIFEST).read_bytes())
        except (FileNotFoundError, NotADirectoryError) as error:
            raise BackupError(f"{folder} is not a finished backup: it has no {MANIFEST}.") from error
        except ValidationError as error:
            cause = error.errors()[0]["msg"]
            raise BackupError(f"{folder / MANIFEST} is damaged, or from a later version: {cause}") from error

    def verify(self, folder: Path) -> None:
        copies = {folder / FILES / name: digest for name, digest in self.contents.files.items()}
        copies |= {folder / STORED / name: digest for name, digest in self.contents.stored.items()}
        for path, digest in {folder / ROWS: self.rows_sha256, **copies}.items():
            if not holds(path, digest):
                raise BackupError(f"The backup is damaged: {path} is missing or has changed.")


def holds(path: Path, digest: str | None) -> bool:
    return path.is_file() and sha256_of(path) == digest
