"""Whether a score means what it says, and the `calibration_scale` and `calibration_bias` that would make it.

    python -m benchmarks.calibration DATA

They are fitted to the validation pictures. Those show only large fires, so small ones and their decoys are drawn into
the fire-free ones. The field pictures are only measured.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from inference.datasets import read_dataset
from inference.media.frame import Frame, Modality
from inference.media.metadata import metadata_for
from inference.media.still import open_still
from inference.pipeline import Pipeline
from inference.serving.thresholds import logit_of
from inference.training.recipe import load_recipe
from inference.training.samples import Samples

DRAWN = {"plume": 60, "flame": 40, "distant": 40, "decoy": 80, "fog": 30, "skyline": 30}
LEAST_SCORE = 1e-4  # a frame in which nothing was suspected scores 0
BANDS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)


def real(folder: Path, split: str = "", step: int = 1) -> list[tuple[Frame, bool]]:
    return [(open_still(p.path, modality=Modality.RGB), p.has_fire) for p in read_dataset(folder, split)[::step]]


def drawn(data: Path) -> list[tuple[Frame, bool]]:
    samples = Samples(recipe := load_recipe("rgb-detector"), data, "val")
    made = (samples.make((kind, index)) for kind, count in DRAWN.items() for index in range(count))
    return [(Frame(metadata_for(recipe.picture_wh), recipe.picture_wh, each.pixels), each.has_fire) for each in made]


def scored(pipeline: Pipeline, frames: list[tuple[Frame, bool]]) -> NDArray[np.float64]:
    """A row of scores, and one of truths."""
    return np.array([(max(pipeline.visible.look(frame).score, LEAST_SCORE), burns) for frame, burns in frames]).T


def platt(scores: NDArray[np.float64], truths: NDArray[np.float64]) -> tuple[float, float]:
    logits, weights = torch.tensor([logit_of(score) for score in scores]), torch.tensor([1.0, 0.0], requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        fitted = weights[0] * logits + weights[1]
        value = torch.nn.functional.binary_cross_entropy_with_logits(fitted.double(), torch.tensor(truths))
        value.backward()
        return value

    optimiser.step(loss)
    return weights[0].item(), weights[1].item()


def print_bands(name: str, scores: NDArray[np.float64], truths: NDArray[np.float64]) -> None:
    print(f"{name}: {len(scores)} pictures, {truths.mean():.0%} burning")
    bands = np.digitize(scores, BANDS[1:-1])
    for band in np.unique(bands):
        print(f"  {BANDS[band]} to {BANDS[band + 1]}: {truths[bands == band].mean():.0%} of {(bands == band).sum()}")


def main(data: Path) -> None:
    pipeline = Pipeline()
    validation = scored(pipeline, real(data / "scenes", "val") + real(data / "boxes", "val", 2) + drawn(data))
    (scale, bias), now = platt(*validation), pipeline.visible.verifier.card.thresholds
    print(f"calibration_scale = {scale * now['calibration_scale']:.2f}")
    print(f"calibration_bias = {scale * now['calibration_bias'] + bias:.2f}")
    print_bands("Validation", *validation)
    print_bands("Field", *scored(pipeline, real(data / "field")))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
