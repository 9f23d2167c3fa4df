from argparse import ArgumentParser
from itertools import combinations
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from inference.datasets import DatasetError, read_dataset
from monitor.lab.management.train_extra import require_train_extra


class Command(BaseCommand):
    help = "Lists the pictures that share a scene with one in another split, or nearly duplicate it. Fails if any do."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "folders", nargs="+", type=Path, metavar="DATASET", help="those that are trained on together"
        )
        parser.add_argument("--splits", nargs="+", default=["train", "val", "test"], help="(train val test)")

    def handle(self, *args: Any, folders: list[Path], splits: list[str], **options: Any) -> None:
        require_train_extra()
        from inference.training.folds import leaks

        try:
            sides = [[each for folder in folders for each in read_dataset(folder, split)] for split in splits]
            found = [leak for pair in combinations(sides, 2) for leak in leaks(*pair)]
        except DatasetError as error:
            raise CommandError(error) from error
        for picture, relative, reason in found:
            self.stdout.write(f"{picture.path}\t{reason}\t{relative.path}")
        if found:
            raise CommandError(
                f"{len({picture.path for picture, *_ in found})} pictures have a relative in another split."
            )
        self.stdout.write(f"None of {sum(map(len, sides))} pictures has a relative in another split.")
