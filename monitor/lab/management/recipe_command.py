from argparse import ArgumentParser
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management.base import BaseCommand, CommandError

from inference.datasets import DatasetError
from inference.training.recipe import RecipeError, load_recipe

if TYPE_CHECKING:
    from inference.training.run import Run


class RecipeCommand(BaseCommand):
    """A command that works on the run of each recipe it is given, and needs the `train` extra."""

    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("recipes", nargs="+", metavar="RECIPE", help="a shipped recipe's name, or a TOML file")
        parser.add_argument("--data", type=Path, required=True, help="the folder that holds the recipe's datasets")
        parser.add_argument("--runs", type=Path, default=Path("runs"), help="where checkpoints are kept (./runs)")
        parser.add_argument(
            "--weights", type=Path, metavar="DIR", help="pretrained weights, in place of Hugging Face's"
        )

    def handle(self, *args: Any, recipes: list[str], runs: Path, **options: Any) -> None:
        if not all(find_spec(name) for name in ("torch", "ultralytics", "timm", "nncf")):
            raise CommandError("This needs the train extra. In a checkout: pip install '.[train]'")
        from inference.training.run import Run
        from inference.zoo.weights import WeightsUnavailableError

        try:
            for recipe in [load_recipe(name) for name in recipes]:
                self.handle_run(Run(recipe, runs / recipe.name, options["weights"]), **options)
        except (RecipeError, DatasetError, WeightsUnavailableError) as error:
            raise CommandError(error) from error

    def handle_run(self, run: "Run", **options: Any) -> None:
        raise NotImplementedError
