"""A recipe is a TOML file that holds everything needed to make one model package again."""

import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt, ValidationError

from inference.serving.package import Task

SHIPPED_RECIPES = Path(__file__).parent / "recipes"


class RecipeError(Exception):
    pass


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    task: Task
    modality: Literal["rgb", "thermal"] = "rgb"
    architecture: str
    start_from: str = ""
    """In place of pretrained weights: a package folder, a shipped package's name, or the recipe of an earlier stage."""
    classes: tuple[str, ...] = ("fire",)
    datasets: tuple[str, ...]
    """Folders under the data root. Only their `train` split is learnt from."""
    other_imagery: tuple[str, ...] = ()
    """Datasets of another modality, whose fire-free pictures the model must learn to pass over."""
    mix: dict[str, PositiveInt]
    """How many pictures of each kind make an epoch."""
    picture_wh: tuple[PositiveInt, PositiveInt]
    """The size at which training pictures are composed."""
    serve_side: PositiveInt
    """The long side at which the model is served; for a verifier, the side of the square it looks at."""
    epochs: PositiveInt
    batch: PositiveInt = 16
    learning_rate: PositiveFloat = 0.002
    backbone_learning_rate: float = 0.0
    """Zero freezes the backbone. A frozen classifier's features are computed once and reused in every epoch."""
    frozen_layers: tuple[str, ...] = ()
    """Backbone modules that stay as pretrained. The first ones cost the most time to train and gain the least."""
    weight_decay: float = 0.05
    seed: int = 0
    thresholds: dict[str, float] = {}
    credit: str = ""


def load_recipe(name_or_path: str | Path) -> Recipe:
    shipped = SHIPPED_RECIPES / f"{name_or_path}.toml"
    path = shipped if shipped.is_file() else Path(name_or_path)
    try:
        return Recipe.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except FileNotFoundError:
        names = ", ".join(sorted(recipe.stem for recipe in SHIPPED_RECIPES.glob("*.toml")))
        raise RecipeError(f"{name_or_path} is neither a file nor one of the shipped recipes ({names}).") from None
    except (ValidationError, tomllib.TOMLDecodeError, UnicodeError) as error:
        raise RecipeError(f"{path}: {error}") from error
