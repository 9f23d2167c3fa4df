import json
from argparse import ArgumentParser
from typing import TYPE_CHECKING, Any

from django.core.management import CommandError

from monitor.lab.management.recipe_command import TrainingCommand
from monitor.lab.management.tables import print_table

if TYPE_CHECKING:
    from inference.training.run import Run


class Command(TrainingCommand):
    help = "Stratified cross-validation of recipes on their train split, keeping scenes and near-duplicates together."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--folds", type=int, default=5, help="how many (5)")
        parser.add_argument("--json", action="store_true", help="a line for each recipe")

    def handle_run(self, run: "Run", **options: Any) -> None:
        from inference.training.cross_validation import fold_figures, spread

        if options["folds"] < 2:
            raise CommandError("--folds must be 2 or more.")
        with self.training(run, options) as report:
            folds = list(fold_figures(run, options["data"], options["folds"], report))
        summary = spread(folds)
        if options["json"]:
            self.stdout.write(json.dumps({"recipe": run.recipe.name, "folds": folds, "summary": summary}))
            return
        print_table(
            ("Percent", *(f"Fold {number + 1}" for number in range(len(folds))), "Mean", "Standard deviation"),
            [(name, *(fold[name] for fold in folds), *overall.values()) for name, overall in summary.items()],
            run.recipe.name,
        )
