import json
from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from django.core.management import BaseCommand, CommandError

from inference.training.recipe import RecipeError
from monitor.lab.management.tables import print_table
from monitor.lab.management.train_extra import require_train_extra


class Command(BaseCommand):
    help = "Lists the architectures that a recipe can name, with their parameter counts. Downloads nothing."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("names", nargs="*", metavar="NAME", help="by default, each one that has a recipe")
        parser.add_argument("--json", action="store_true", help="a line for each architecture")

    def handle(self, *args: Any, names: list[str], **options: Any) -> None:
        require_train_extra()
        from inference.training.catalogue import entry_for, recipes_by_architecture
        from inference.zoo.stock_yolo import SIZES

        try:
            entries = [entry_for(name) for name in names or recipes_by_architecture()]
        except RecipeError as error:
            raise CommandError(error) from error
        if options["json"]:
            self.stdout.write("\n".join(json.dumps(asdict(entry)) for entry in entries))
            return
        print_table(
            ("Architecture", "Task", "Recipe", "Input", "Parameters", "Trainable", "Note"),
            [
                (e.name, e.task, e.recipe, "{} x {}".format(*e.input_wh), e.parameters, e.trainable, e.note)
                for e in entries
            ],
            "Also by name: " + ", ".join(f"{family}{'/'.join(sizes)}" for family, sizes in SIZES.items()),
        )
