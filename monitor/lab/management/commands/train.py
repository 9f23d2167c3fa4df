import os
from argparse import ArgumentParser
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rich import progress

from monitor.lab.management.recipe_command import RecipeCommand

if TYPE_CHECKING:
    from inference.training.run import Run


class Command(RecipeCommand):
    help = "Trains models from recipes. Run it again to resume."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--threads", type=int, default=os.cpu_count(), help="CPU threads (all cores)")
        parser.add_argument("--bfloat16", action="store_true", help="faster where the processor has BF16 instructions")

    def handle_run(self, run: "Run", **options: Any) -> None:
        from inference.training.fit import Progress, fit, use_threads

        use_threads(options["threads"])
        with progress.Progress(transient=True) as bars:
            bar = bars.add_task(run.recipe.name)

            def show(step: Progress) -> None:
                text = f"{run.recipe.name}: {step.stage}" + ("" if step.loss is None else f", loss {step.loss:.3f}")
                bars.update(bar, description=text, completed=step.done, total=step.total)
                if step.done == step.total:
                    bars.console.log(text)
                    bars.reset(bar)

            fit(replace(run, bfloat16=options["bfloat16"]), options["data"], show)
        self.stdout.write(f"Trained {run.recipe.name} in {run.folder}. `emberwatch export` makes it a package.")
