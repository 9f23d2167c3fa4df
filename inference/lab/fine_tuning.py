"""Goes on training a package on a site's own pictures, through the code that trained the shipped ones."""

import os
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from inference.lab.errors import LabError
from inference.lab.layout import write_for_training
from inference.lab.lineup import card_in
from inference.lab.orders import FineTune, Report, Step
from inference.lab.uploads.trial import tried
from inference.serving.package import Card
from inference.serving.session import STRIDE
from inference.training.export import export
from inference.training.fit import Progress, fit, use_threads
from inference.training.recipe import Recipe
from inference.training.run import Run
from inference.zoo.weights import WeightsUnavailableError

DATASET = "site"
EXPORT_SHARE = 0.15


def fine_tune(order: FineTune, report: Report) -> Card:
    use_threads(max((os.cpu_count() or 1) - 1, 1))  # one core is always left to the alerts
    recipe = recipe_for(order)

    def relay(progress: Progress) -> None:
        if not progress.epoch:
            return report(Step(progress.stage, 0))
        share = (1 - EXPORT_SHARE) * (progress.epoch - 1 + progress.done / progress.total) / recipe.epochs
        losses = {} if progress.val_loss is None else {"Training": progress.loss or 0, "Validation": progress.val_loss}
        return report(Step(progress.stage, share, progress.epoch, losses))

    with TemporaryDirectory() as scratch:
        report(Step("Preparing pictures", 0))
        data, run = Path(scratch, "data"), Run(recipe, order.run, order.weights if order.weights.is_dir() else None)
        write_for_training(order.examples, data / DATASET, max(recipe.picture_wh), recipe.task == "detect")
        try:
            fit(run, data, relay)
        except WeightsUnavailableError as error:
            file, reason = error.args
            raise LabError(
                f"Its backbone cannot be had: {reason} Put {file} in {order.weights}, and resume."
            ) from error
        report(Step("Exporting and quantising", 1 - EXPORT_SHARE))
        export(run, data, Path(scratch, "package"))
        shutil.copytree(Path(scratch, "package", recipe.name), order.folder, dirs_exist_ok=True)
    return tried(order.folder)


def recipe_for(order: FineTune) -> Recipe:
    """Slow learning, and the epoch that is best on the validation split: there is much to forget."""
    card = card_in(order.start_from)
    side, is_free = card.preprocessing.side, card.preprocessing.fit == "shrink"
    return Recipe(
        **card.model_dump(include={"task", "modality", "architecture", "classes", "thresholds"}),
        name=re.sub(r"[/\\.]", "-", order.name),  # it becomes a folder's
        start_from=str(order.start_from),
        datasets=(DATASET,),
        augment=("flip", "zoom", "shift", "brightness"),
        picture_wh=(side, STRIDE * round(0.7 * side / STRIDE)) if is_free else card.preprocessing.size_wh,
        serve_side=side,
        epochs=order.epochs,
        patience=5,
        learning_rate=0.0003,
        backbone_learning_rate=0.00005,
        credit=f"{card.version}, fine-tuned on {len(order.examples)} of a site's own pictures. {card.data}",
    )
