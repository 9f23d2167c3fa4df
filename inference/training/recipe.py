"""A recipe is a TOML file that holds everything needed to make one model package again."""

import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveFloat, PositiveInt, ValidationError

from inference.serving.package import Task

SHIPPED_RECIPES = Path(__file__).parent / "recipes"
PAPER_RECIPES = SHIPPED_RECIPES / "papers"

Augmentation = Literal["rotation", "shear", "zoom", "shift", "flip", "brightness", "noise"]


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
    start_share: float = Field(0, ge=0, lt=1)
    """How much of those starting weights is averaged back into the trained ones, so that less is forgotten."""
    pretrained: bool = True
    """From ImageNet or COCO, where the architecture has such weights."""
    classes: tuple[str, ...] = ("fire",)
    datasets: tuple[str, ...]
    """Folders under the data root. Only their `train` split is learnt from."""
    sources: tuple[str, ...] = ()
    """Only the pictures whose names start so: `fog` for `fog_012.jpg`."""
    most_pictures: PositiveInt | None = None
    fold: tuple[PositiveInt, PositiveInt] | None = None
    """Which fold of how many is held out of training."""
    other_imagery: tuple[str, ...] = ()
    """Datasets of another modality, whose fire-free pictures the model must learn to pass over."""
    mix: dict[str, PositiveInt] = {}
    """How many pictures of each kind make an epoch. With none, it is each picture once."""
    augment: tuple[Augmentation, ...] = ()
    picture_wh: tuple[PositiveInt, PositiveInt]
    """The size at which training pictures are composed."""
    serve_side: PositiveInt
    """The long side at which the model is served; for a verifier, the side of the square it looks at."""
    epochs: PositiveInt
    patience: PositiveInt | None = None
    """Keep the epoch with the lowest validation loss, and stop after this many that are no better."""
    schedule: Literal["cosine", "constant"] = "cosine"
    batch: PositiveInt = 16
    learning_rate: PositiveFloat = 0.002
    backbone_learning_rate: float = Field(0.0, ge=0)
    """Zero freezes the backbone. A frozen classifier's features are computed once and reused in every epoch."""
    frozen_layers: tuple[str, ...] = ()
    """Backbone modules that do not learn; `*` matches any text. The first and the depthwise ones cost the most time."""
    freeze: NonNegativeInt = 0
    """The same by count: so many of the backbone's first layers."""
    weight_decay: float = 0.05
    seed: int = 0
    thresholds: dict[str, float] = {}
    credit: str = ""


def load_recipe(name_or_path: str | Path) -> Recipe:
    path = _find(name_or_path, Path())
    try:
        return Recipe.model_validate(_settings(path, ()))
    except (ValidationError, tomllib.TOMLDecodeError, UnicodeError, OSError) as error:
        raise RecipeError(f"{path}: {error}") from error


def _find(name_or_path: str | Path, beside: Path) -> Path:
    folders = SHIPPED_RECIPES, PAPER_RECIPES
    for path in (*(folder / f"{name_or_path}.toml" for folder in folders), beside / name_or_path):
        if path.is_file():
            return path.resolve()
    names = ", ".join(recipe.stem for folder in folders for recipe in sorted(folder.glob("*.toml")))
    raise RecipeError(f"{name_or_path} is neither a file nor one of the shipped recipes ({names}).")


def _settings(path: Path, extended_by: tuple[Path, ...]) -> dict[str, Any]:
    """`extends` names a recipe that gives every setting which this one leaves out."""
    if path in extended_by:
        raise RecipeError(f"{path} extends itself.")
    settings = tomllib.loads(path.read_text("utf-8-sig"))
    if str(stage := settings.get("start_from", "")).endswith(".toml"):
        settings["start_from"] = str(_find(stage, path.parent))
    if base := settings.pop("extends", None):
        return _settings(_find(str(base), path.parent), (*extended_by, path)) | settings
    return settings
