"""A run is a folder: the recipe it was started with, and the checkpoint of its last finished epoch."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from inference.serving.package import TRAINED_FILE, Preprocessing, package_folder
from inference.training.recipe import Recipe, RecipeError, load_recipe
from inference.zoo import ARCHITECTURES, Architecture, Network, Order

# What only bears on export may change without spoiling a run.
NOT_LEARNT = {"thresholds", "credit", "serve_side", "start_share"}


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    folder: Path
    weights: Path | None = None
    """A folder of pretrained weights, in place of the hub."""
    shared_cache: Path | None = None
    bfloat16: bool = False
    """Two or three times as fast on a processor that has such instructions, and far slower on one that has not."""

    @property
    def cache(self) -> Path:
        return self.shared_cache or self.folder / "features"

    @property
    def architecture(self) -> Architecture:
        recipe = self.recipe
        if not (found := ARCHITECTURES.get(recipe.architecture)):
            raise RecipeError(f"Unknown architecture {recipe.architecture}. Choose from {', '.join(ARCHITECTURES)}.")
        if found.detects != (recipe.task == "detect"):
            raise RecipeError(f"{recipe.architecture} cannot be trained to {recipe.task}.")
        return found

    @property
    def preprocessing(self) -> Preprocessing:
        recipe, (width, height) = self.recipe, self.recipe.picture_wh
        if recipe.task == "verify":
            return Preprocessing(side=recipe.serve_side, fit="square")
        if not self.architecture.fixed_size:
            return Preprocessing(side=recipe.serve_side, fit="shrink")
        if recipe.serve_side != max(width, height):
            raise RecipeError(f"{recipe.architecture} is served as it learnt: set serve_side to {max(width, height)}.")
        return Preprocessing(side=width, height=height, fit="stretch")

    @property
    def earlier_stages(self) -> list["Run"]:
        """First to last. Their folders are beside this one."""
        recipes = [self.recipe]
        while recipes[0].start_from.endswith(".toml"):
            if (earlier := load_recipe(recipes[0].start_from)).name in (each.name for each in recipes):
                raise RecipeError(f"Each stage needs a name of its own, and {earlier.name} comes twice.")
            recipes.insert(0, earlier)
        return [replace(self, recipe=each, folder=self.folder.with_name(each.name)) for each in recipes[:-1]]

    @property
    def has_public_backbone(self) -> bool:
        """Its package can then leave the backbone out."""
        recipe = self.recipe
        return not recipe.backbone_learning_rate and not (recipe.start_from and _has_backbone(self._inherited()))

    def new_network(self, pretrained: bool) -> Network:
        source = pretrained and (self.weights or True)
        return self.architecture.build(Order(len(self.recipe.classes), self.preprocessing.size_wh, source))

    def initial_network(self) -> Network:
        recipe = self.recipe
        if not recipe.start_from:
            if not recipe.backbone_learning_rate and not (recipe.pretrained and self.architecture.has_pretrained):
                raise RecipeError("A backbone that starts from random weights needs a backbone_learning_rate.")
            return self.new_network(recipe.pretrained)
        state = self._inherited()
        network = self.new_network(pretrained=not _has_backbone(state))
        shapes = {name: tensor.shape for name, tensor in network.state_dict().items()}
        if not state or any(shapes.get(name) != tensor.shape for name, tensor in state.items()):
            raise RecipeError(f"{recipe.start_from} is not a {recipe.architecture} with the recipe's classes.")
        network.load_state_dict(state, strict=False)
        return network

    def trained_network(self) -> Network:
        checkpoint = self.load_checkpoint()
        if checkpoint is None:
            raise RecipeError(f"{self.folder} holds no trained model. Run `emberwatch train` first.")
        network = self.new_network(pretrained=False)
        network.load_state_dict(checkpoint["best"]["network"] if checkpoint.get("best") else checkpoint["average"])
        if self.recipe.start_from and self.recipe.start_share:
            trained = network.state_dict()
            for name, start in self._inherited().items():
                if start.is_floating_point():
                    trained[name].lerp_(start.float(), self.recipe.start_share)
        return network.eval()

    def load_checkpoint(self) -> dict[str, Any] | None:
        if not self._checkpoint_path.exists():
            return None
        checkpoint: dict[str, Any] = torch.load(self._checkpoint_path, map_location="cpu", weights_only=True)
        started_with = Recipe.model_validate(
            {**self.recipe.model_dump(include=NOT_LEARNT), **json.loads(checkpoint["recipe"])}
        )
        if _learnt(started_with) != _learnt(self.recipe):
            raise RecipeError(f"{self._checkpoint_path} is from a different recipe. Remove it, or name another --runs.")
        return checkpoint

    def save_checkpoint(self, **state: Any) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        partial = self._checkpoint_path.with_suffix(".part")
        torch.save({"recipe": self.recipe.model_dump_json(exclude=NOT_LEARNT), **state}, partial)
        partial.replace(self._checkpoint_path)

    def _inherited(self) -> dict[str, torch.Tensor]:
        stages = self.earlier_stages
        return stages[-1].trained_network().state_dict() if stages else _trained_parts(self.recipe.start_from)

    @property
    def _checkpoint_path(self) -> Path:
        return self.folder / "checkpoint.pt"


def _learnt(recipe: Recipe) -> Recipe:
    """An earlier stage is the same one after its folder has moved."""
    return recipe.model_copy(update={"start_from": Path(recipe.start_from).name})


def _has_backbone(state: dict[str, torch.Tensor]) -> bool:
    return any(name.startswith("backbone.") for name in state)


def _trained_parts(package: str) -> dict[str, torch.Tensor]:
    try:
        return load_file(package_folder(package) / TRAINED_FILE)
    except (OSError, SafetensorError) as error:
        raise RecipeError(f"start_from: {package} is not a package with a readable {TRAINED_FILE}.") from error
