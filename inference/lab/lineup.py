"""A lineup is a folder of links to the packages that replace shipped ones: what `models_dir` takes."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from inference.options import PipelineOptions
from inference.serving.package import CARD_FILE, Card


def card_in(package: Path) -> Card:
    """Without reading the model, as `Package.open` must to check its hash."""
    return Card.model_validate_json((package / CARD_FILE).read_bytes())


def role_of(card: Card) -> str:
    return f"{card.modality}-{card.task}"


def packages_in(folder: Path | None) -> list[Path]:
    return [card.parent for card in sorted(folder.glob(f"*/{CARD_FILE}"))] if folder else []


def link(packages: Iterable[Path], folder: Path) -> None:
    """Of two packages with one role, the later is served. Links are relative, so a data folder can be moved."""
    folder.mkdir(parents=True, exist_ok=True)
    for position, package in enumerate(packages):
        (folder / f"{position:02}").symlink_to(os.path.relpath(package.resolve(), folder.resolve()))


def with_candidate(options: PipelineOptions, candidate: Path, empty_folder: Path) -> PipelineOptions:
    link([*packages_in(options.models_dir), candidate], empty_folder)
    return replace(options, models_dir=empty_folder)
