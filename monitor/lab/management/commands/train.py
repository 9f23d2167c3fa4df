from typing import TYPE_CHECKING, Any

from monitor.lab.management.recipe_command import TrainingCommand

if TYPE_CHECKING:
    from inference.training.run import Run


class Command(TrainingCommand):
    help = "Trains models from recipes. Run it again to resume."

    def handle_run(self, run: "Run", **options: Any) -> None:
        from inference.training.fit import fit

        with self.training(run, options) as report:
            fit(run, options["data"], report)
        self.stdout.write(f"Trained {run.recipe.name} in {run.folder}. `emberwatch export` makes it a package.")
