from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from inference.serving.package import Precision
from monitor.lab.management.recipe_command import RecipeCommand

if TYPE_CHECKING:
    from inference.training.run import Run


class Command(RecipeCommand):
    help = "Makes model packages from trained runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--to", type=Path, default=Path("packages"), help="where packages go (./packages)")
        parser.add_argument("--precision", choices=get_args(Precision), default="int8", help="(int8)")

    def handle_run(self, run: "Run", **options: Any) -> None:
        from inference.training.export import export

        card = export(run, options["data"], options["to"], options["precision"])
        self.stdout.write(f"Wrote {card.version} to {options['to'] / card.name}")
        for name, value in card.metrics.items():
            self.stdout.write(f"  {name}: {value}")
