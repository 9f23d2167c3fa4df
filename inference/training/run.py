"""A run is a folder: the recipe it was started with, and the checkpoint of its last finished epoch."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from inference.training.recipe import Recipe, RecipeError
from inference.zoo import ARCHITECTURES, Network

# What is only served or printed may change without spoiling a run.
NOT_LEARNT = {"thresholds", "credit", "serve_side"}


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    folder: Path

    def new_network(self, pretrained: bool) -> Network:
        recipe = self.recipe
        if recipe.architecture not in ARCHITECTURES:
            raise RecipeError(f"Unknown architecture {recipe.architecture}. Choose from {', '.join(ARCHITECTURES)}.")
        return ARCHITECTURES[recipe.architecture](len(recipe.classes), recipe.serve_side, pretrained)

    def trained_network(self) -> Network:
        checkpoint = self.load_checkpoint()
        if checkpoint is None:
            raise RecipeError(f"{self.folder} holds no trained model. Run `emberwatch train` first.")
        network = self.new_network(pretrained=False)
        network.load_state_dict(checkpoint["average"])
        return network.eval()

    def load_checkpoint(self) -> dict[str, Any] | None:
        if not self._checkpoint_path.exists():
            return None
        checkpoint: dict[str, Any] = torch.load(self._checkpoint_path, map_location="cpu", weights_only=True)
        started_with = Recipe.model_validate(
            {**self.recipe.model_dump(include=NOT_LEARNT), **json.loads(checkpoint["recipe"])}
        )
        if started_with != self.recipe:
            raise RecipeError(f"{self._checkpoint_path} is from a different recipe. Remove it, or name another --runs.")
        return checkpoint

    def save_checkpoint(self, **state: Any) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        partial = self._checkpoint_path.with_suffix(".part")
        torch.save({"recipe": self.recipe.model_dump_json(exclude=NOT_LEARNT), **state}, partial)
        partial.replace(self._checkpoint_path)

    @property
    def _checkpoint_path(self) -> Path:
        return self.folder / "checkpoint.pt"
