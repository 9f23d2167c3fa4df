"""A recipe trained once for each fold of its training pictures, exported, and measured on the fold left out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean, stdev

from inference.evaluation.single_model import measure
from inference.options import PipelineOptions
from inference.serving.package import Package
from inference.serving.session import Session
from inference.training.export import export
from inference.training.fit import Progress, fit
from inference.training.recipe import RecipeError
from inference.training.run import Run
from inference.training.selection import HELD_OUT, pictures_of

Figures = dict[str, float]


def fold_figures(run: Run, data_root: Path, count: int, report: Callable[[Progress], None]) -> Iterator[Figures]:
    """Each fold is a run of its own beside this one, so they resume, and share earlier stages and cached features."""
    own = {each.path for each in pictures_of(run.recipe, data_root, "train")}
    for stage in run.earlier_stages:
        if any(each.path in own for each in pictures_of(stage.recipe, data_root, "train")):
            raise RecipeError(f"Its earlier stage, {stage.recipe.name}, learns from pictures that a fold holds out.")
    for number in range(1, count + 1):
        name = f"{run.recipe.name}-fold-{number}-of-{count}"
        recipe = run.recipe.model_copy(update={"name": name, "fold": (number, count)})
        fold = replace(run, recipe=recipe, folder=run.folder.with_name(name), shared_cache=run.cache)
        fit(fold, data_root, report)
        export(fold, data_root, fold.folder, "float32")
        session = Session(Package.open(fold.folder / name), PipelineOptions())
        yield measure(session, pictures_of(recipe, data_root, HELD_OUT))


def spread(folds: Sequence[Figures]) -> dict[str, dict[str, float]]:
    """The mean and the sample standard deviation of each figure that every fold has."""
    columns = {name: [fold[name] for fold in folds] for name in folds[0] if all(name in fold for fold in folds)}
    return {name: {"mean": round(mean(of), 2), "sd": round(stdev(of), 2)} for name, of in columns.items()}
