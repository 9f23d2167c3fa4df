"""The training loop. It can be killed at any time and goes on from the last finished epoch."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from timm.utils import ModelEmaV3
from torch import Tensor, nn

from inference.training.batches import collate, frozen_features
from inference.training.recipe import Recipe, RecipeError
from inference.training.run import Run
from inference.training.samples import Samples
from inference.zoo import Network
from inference.zoo.heat import HeatClassifier

WARM_UP = 0.03
BatchLoss = Callable[[NDArray[np.int64], int], Tensor]


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int
    loss: float | None = None


def use_threads(count: int) -> None:
    """Ultralytics lowers torch to one thread on import, and OpenCV's own pool only gets in the way."""
    torch.set_num_threads(count)
    cv2.setNumThreads(1)


def fit(run: Run, data_root: Path, report: Callable[[Progress], None]) -> None:
    recipe = run.recipe
    samples = Samples(recipe, data_root)
    checkpoint = run.load_checkpoint()
    if not checkpoint and (earlier := run.earlier_stage):
        fit(earlier, data_root, report)
    torch.manual_seed(recipe.seed)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network = run.new_network(pretrained=False) if checkpoint else run.initial_network()
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    frozen = _frozen_modules(network, recipe).requires_grad_(False)
    optimiser = _optimiser(network, recipe)
    average = ModelEmaV3(network, decay=0.998, use_warmup=True)
    if checkpoint:
        network.load_state_dict(checkpoint["network"])
        optimiser.load_state_dict(checkpoint["optimiser"])
        average.module.load_state_dict(checkpoint["average"])

    batch_loss = _batch_loss(network, samples, run, report)
    steps = max(len(samples.slots) // recipe.batch, 1)
    for epoch in range(checkpoint["epochs_done"] if checkpoint else 0, recipe.epochs):
        network.train()
        frozen.eval()
        order = np.random.default_rng([recipe.seed, epoch]).permutation(len(samples.slots))
        total_loss = 0.0
        for index, batch in enumerate(np.array_split(order, steps)):
            step = epoch * steps + index
            for group in optimiser.param_groups:
                group["lr"] = group["peak_lr"] * _schedule((step + 1) / (recipe.epochs * steps))
            loss = batch_loss(batch, epoch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 10)
            optimiser.step()
            optimiser.zero_grad()
            average.update(network, step=step)
            total_loss += loss.item()
            report(Progress(f"Epoch {epoch + 1} of {recipe.epochs}", index + 1, steps, total_loss / (index + 1)))
        run.save_checkpoint(
            epochs_done=epoch + 1,
            network=network.state_dict(),
            optimiser=optimiser.state_dict(),
            average=average.module.state_dict(),
        )


def _batch_loss(network: Network, samples: Samples, run: Run, report: Callable[[Progress], None]) -> BatchLoss:
    device = next(network.parameters()).device
    if isinstance(network, HeatClassifier) and not run.recipe.backbone_learning_rate:
        features, truth = frozen_features(
            network, samples, run.folder / "features", lambda n: report(Progress("Features", n, len(samples.slots)))
        )
        return lambda batch, _: network.head_loss(
            features[batch].to(device).float(), {"has_fire": truth["has_fire"][batch].to(device)}
        )

    def from_pixels(batch: NDArray[np.int64], epoch: int) -> Tensor:
        pictures, targets = collate([samples.make(samples.slots[index], epoch) for index in batch])
        return network.loss(pictures.to(device), {key: value.to(device) for key, value in targets.items()})

    return from_pixels


def _frozen_modules(network: Network, recipe: Recipe) -> nn.ModuleList:
    names = recipe.frozen_layers if recipe.backbone_learning_rate else ("",)
    try:
        return nn.ModuleList(network.backbone.get_submodule(name) for name in names)
    except AttributeError as error:
        raise RecipeError(f"frozen_layers names a module that the backbone lacks: {error}") from error


def _optimiser(network: Network, recipe: Recipe) -> torch.optim.AdamW:
    """The backbone learns more slowly than the new layers, and only weights decay, not biases or norms."""
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            rate = recipe.backbone_learning_rate if name.startswith("backbone.") else recipe.learning_rate
            groups.setdefault((rate, recipe.weight_decay if parameter.ndim > 1 else 0), []).append(parameter)
    return torch.optim.AdamW(
        [{"params": params, "peak_lr": rate, "weight_decay": decay} for (rate, decay), params in groups.items()],
        foreach=True,
    )


def _schedule(progress: float) -> float:
    return min(progress / WARM_UP, 0.02 + 0.49 * (1 + math.cos(math.pi * progress)))
