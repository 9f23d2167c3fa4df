"""A run is a folder: the recipe it was started with, and the checkpoint of its last finished epoch."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from inference.serving.package import SHIPPED_PACKAGES, TRAINED_FILE
from inference.training.recipe import Recipe, RecipeError, load_recipe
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

    @property
    def earlier_stage(self) -> "Run | None":
        if not self.recipe.start_from.endswith(".toml"):
            return None
        recipe = load_recipe(self.recipe.start_from)
        return Run(recipe, self.folder.with_name(recipe.name))

    def initial_network(self) -> Network:
        if not (source := self.recipe.start_from):
            return self.new_network(pretrained=True)
        earlier = self.earlier_stage
        state = earlier.trained_network().state_dict() if earlier else _trained_parts(source)
        # A package leaves out a backbone that was frozen, because that is the public one.
        network = self.new_network(pretrained=not any(name.startswith("backbone.") for name in state))
        shapes = {name: tensor.shape for name, tensor in network.state_dict().items()}
        if not state or any(shapes.get(name) != tensor.shape for name, tensor in state.items()):
            raise RecipeError(f"{source} is not a {self.recipe.architecture} with the recipe's classes.")
        network.load_state_dict(state, strict=False)
        return network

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


def _trained_parts(package: str) -> dict[str, torch.Tensor]:
    shipped = SHIPPED_PACKAGES / package
    try:
        return load_file((shipped if shipped.is_dir() else Path(package)) / TRAINED_FILE)
    except (OSError, SafetensorError) as error:
        raise RecipeError(f"start_from: {package} is not a package with a readable {TRAINED_FILE}.") from error
