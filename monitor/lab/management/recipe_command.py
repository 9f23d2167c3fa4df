import os
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management.base import BaseCommand, CommandError
from rich import progress
from rich.console import Console

from inference.datasets import DatasetError
from inference.training.recipe import RecipeError, load_recipe
from monitor.lab.management.train_extra import require_train_extra

if TYPE_CHECKING:
    from inference.training.fit import Progress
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
        require_train_extra()
        from inference.training.run import Run
        from inference.zoo.weights import WeightsUnavailableError

        try:
            for recipe in [load_recipe(name) for name in recipes]:
                run = Run(recipe, runs / recipe.name, options["weights"], bfloat16=options.get("bfloat16", False))
                self.handle_run(run, **options)
        except (RecipeError, DatasetError, WeightsUnavailableError) as error:
            raise CommandError(error) from error

    def handle_run(self, run: "Run", **options: Any) -> None:
        raise NotImplementedError


class TrainingCommand(RecipeCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--threads", type=int, default=os.cpu_count(), help="CPU threads (all cores)")
        parser.add_argument("--bfloat16", action="store_true", help="faster where the processor has BF16 instructions")

    @contextmanager
    def training(self, run: "Run", options: dict[str, Any]) -> Iterator[Callable[["Progress"], None]]:
        """Sets the threads, and gives what shows progress."""
        from inference.training.fit import use_threads

        use_threads(options["threads"])
        with progress.Progress(transient=True, console=Console(stderr=True)) as bars:
            bar = bars.add_task(run.recipe.name)

            def show(step: "Progress") -> None:
                text = f"{run.recipe.name}: {step.stage}" + ("" if step.loss is None else f", loss {step.loss:.3f}")
                text += "" if step.val_loss is None else f", on validation {step.val_loss:.3f}"
                bars.update(bar, description=text, completed=step.done, total=step.total)
                if step.done == step.total:
                    bars.console.log(text)
                    bars.reset(bar)

            yield show
