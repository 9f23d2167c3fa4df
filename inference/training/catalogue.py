"""Each architecture as its recipe builds it."""

from dataclasses import dataclass
from pathlib import Path

from inference.training.fit import frozen_modules
from inference.training.recipe import PAPER_RECIPES, SHIPPED_RECIPES, Recipe, load_recipe
from inference.training.run import Run
from inference.zoo import ARCHITECTURES


@dataclass(frozen=True)
class Entry:
    name: str
    task: str
    recipe: str
    input_wh: tuple[int, int]
    parameters: int
    trainable: int
    pretrained: bool
    note: str


def recipes_by_architecture() -> dict[str, Recipe]:
    """In the zoo's order. Where two recipes share an architecture, the first by name."""
    paths = sorted([*SHIPPED_RECIPES.glob("*.toml"), *PAPER_RECIPES.glob("*.toml")], reverse=True)
    recipes = {recipe.architecture: recipe for recipe in map(load_recipe, paths)}
    return {name: recipes[name] for name in ARCHITECTURES if name in recipes}


def recipe_for(architecture: str) -> Recipe:
    """Ultralytics' other sizes and families borrow the recipe of yolov8n."""
    borrowed = load_recipe("yolov8n").model_copy(update={"architecture": architecture})
    return recipes_by_architecture().get(architecture, borrowed)


def entry_for(architecture: str) -> Entry:
    run = Run(recipe := recipe_for(architecture), Path())
    network = run.new_network(pretrained=False)
    frozen_modules(network, recipe).requires_grad_(False)
    return Entry(
        name=architecture,
        task=recipe.task,
        recipe=recipe.name,
        input_wh=run.preprocessing.size_wh,
        parameters=sum(each.numel() for each in network.parameters()),
        trainable=sum(each.numel() for each in network.parameters() if each.requires_grad),
        pretrained=run.architecture.has_pretrained,
        note=run.architecture.note,
    )
