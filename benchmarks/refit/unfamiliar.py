"""Models that meet a kind of scenery for the first time, as the shipped ones do at a new site."""

from collections.abc import Collection, Iterable
from pathlib import Path

from inference.training.export import export
from inference.training.fit import fit, use_threads
from inference.training.recipe import load_recipe
from inference.training.run import Run

TRAINABLE = ("boxes", "scenes", "thermal")


def trained_without(sources: Collection[str], recipes: Iterable[str], data: Path, work: Path, bfloat16: bool) -> Path:
    """A folder of packages from the shipped recipes. What `work` already holds is not trained again."""
    rest, packages = work / "data", work / "packages"
    _link_all_but(sources, data, rest)
    use_threads(1)
    for name in recipes:
        if not (packages / name).exists():
            run = Run(load_recipe(name), work / "runs" / name, bfloat16=bfloat16)
            fit(run, rest, lambda progress: None)
            export(run, rest, packages)
    return packages


def _link_all_but(sources: Collection[str], data: Path, folder: Path) -> None:
    for path in (path for name in TRAINABLE for path in (data / name).rglob("*.*")):
        link = folder / path.relative_to(data)
        if path.stem.rpartition("_")[0] not in sources and not link.exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(path.resolve())
