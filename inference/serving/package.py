"""A model package is a folder: `model.onnx` to serve, `trained.safetensors` to fine-tune from, and `card.json`."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

SHIPPED_PACKAGES = Path(__file__).parents[1] / "weights"
MODEL_FILE, TRAINED_FILE, CARD_FILE = "model.onnx", "trained.safetensors", "card.json"

Precision = Literal["int8", "float32"]
Task = Literal["classify", "detect", "verify"]


class PackageError(Exception):
    pass


class Preprocessing(BaseModel):
    """Every model takes RGB in 0..1, channels first."""

    side: int
    fit: Literal["shrink", "square", "stretch"]
    """`shrink` keeps the shape and limits the long side; the others stretch to side x side, or side x height."""
    height: int | None = None

    @property
    def size_wh(self) -> tuple[int, int]:
        return self.side, self.height or self.side


class Card(BaseModel):
    format_version: Literal[1] = 1
    name: str
    task: Task
    modality: Literal["rgb", "thermal"]
    architecture: str
    classes: tuple[str, ...]
    preprocessing: Preprocessing
    precision: Precision
    thresholds: dict[str, float]
    data: str
    licence: str = "AGPL-3.0-only"
    metrics: dict[str, float]
    sha256: str

    @property
    def version(self) -> str:
        return f"{self.name}@{self.sha256[:8]}"


@dataclass(frozen=True)
class Package:
    card: Card
    model_path: Path

    @classmethod
    def open(cls, folder: Path) -> Self:
        try:
            card = Card.model_validate_json((folder / CARD_FILE).read_bytes())
            digest = sha256_of(folder / MODEL_FILE)
        except (OSError, ValidationError) as error:
            raise PackageError(f"{folder} is not a usable model package: {error}") from error
        if digest != card.sha256:
            raise PackageError(f"{folder / MODEL_FILE} is damaged: it does not match the hash on its card.")
        return cls(card, folder / MODEL_FILE)


def package_folder(name_or_path: str) -> Path:
    shipped = SHIPPED_PACKAGES / name_or_path
    return shipped if shipped.is_dir() else Path(name_or_path)


def installed_packages(overrides: Path | None) -> dict[tuple[str, str], Package]:
    """By modality and task. A package in `overrides` takes the place of the shipped one."""
    cards = sorted(SHIPPED_PACKAGES.glob(f"*/{CARD_FILE}"))
    if overrides:
        if not (own := sorted(overrides.glob(f"*/{CARD_FILE}"))):
            raise PackageError(f"{overrides} holds no model packages.")
        if lost := [link for link in overrides.iterdir() if link.is_symlink() and not link.exists()]:
            raise PackageError(f"The package at {lost[0].resolve()} is missing.")
        cards += own
    packages = [Package.open(card.parent) for card in cards]
    return {(package.card.modality, package.card.task): package for package in packages}


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
