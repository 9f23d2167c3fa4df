"""The training loop. It can be killed at any time and goes on from the last finished epoch."""

import fnmatch
import math
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from timm.utils import ModelEmaV3
from torch import Tensor, nn

from inference.training.objective import Objective
from inference.training.recipe import Recipe, RecipeError
from inference.training.run import Run
from inference.training.samples import Samples
from inference.zoo import Network

WARM_UP = 0.03


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int
    loss: float | None = None
    val_loss: float | None = None
    """At the end of an epoch, where the recipe has a patience."""
    epoch: int = 0
    """From 1; 0 before the first."""


def use_threads(count: int) -> None:
    """Ultralytics lowers torch to one thread on import, and OpenCV's own pool only gets in the way."""
    torch.set_num_threads(count)
    cv2.setNumThreads(1)


def fit(run: Run, data_root: Path, report: Callable[[Progress], None]) -> None:
    for stage in (*([] if run.load_checkpoint() else run.earlier_stages), run):
        _fit_stage(stage, data_root, report)


def _fit_stage(run: Run, data_root: Path, report: Callable[[Progress], None]) -> None:
    recipe, checkpoint = run.recipe, run.load_checkpoint() or {}
    samples = Samples(recipe, data_root)
    torch.manual_seed(recipe.seed)
    network = run.new_network(pretrained=False) if checkpoint else run.initial_network()
    network.to("cuda" if torch.cuda.is_available() else "cpu", memory_format=torch.channels_last)  # type: ignore[call-overload]
    frozen = frozen_modules(network, recipe).requires_grad_(False)
    optimiser = _optimiser(network, recipe)
    if checkpoint:
        network.load_state_dict(checkpoint["network"])
        optimiser.load_state_dict(checkpoint["optimiser"])

    def objective_of(of: Samples) -> Objective:
        return Objective(network, of, run, lambda done: report(Progress("Features", done, len(of.slots))))

    objective = objective_of(samples)
    validation = objective_of(Samples(recipe, data_root, "val")) if recipe.patience else None
    learner = network.get_submodule("head") if objective.is_cached else network
    average = ModelEmaV3(learner, decay=0.998, use_warmup=True)
    # The network with its running average in place of what learns. A cached backbone is shared, not copied.
    averaged = deepcopy(network, {id(network.backbone): network.backbone, id(learner): average.module})
    if checkpoint:
        averaged.load_state_dict(checkpoint["average"])

    best = checkpoint.get("best")
    for epoch in range(checkpoint.get("epochs_done", 0), recipe.epochs):
        if best and epoch - best["epochs_done"] == recipe.patience:
            break
        network.train()
        frozen.eval()
        batches = objective.batches(np.random.default_rng([recipe.seed, epoch]).permutation(len(samples.slots)))
        steps, total_loss, val_loss = len(batches), 0.0, None
        for done, batch in enumerate(batches, 1):
            step = epoch * steps + done
            for group in optimiser.param_groups:
                group["lr"] = group["peak_lr"] * _schedule(recipe, step / (recipe.epochs * steps))
            total_loss += _step(optimiser, objective.loss(network, batch, epoch))
            average.update(learner, step=step - 1)
            if validation and done == steps:
                val_loss = validation.mean_loss(averaged)
            if not math.isfinite(total_loss + (val_loss or 0)):  # a detector would be exported, and find nothing
                raise RecipeError("The loss is no longer a number. Look for wrong labels, or too high a learning rate.")
            stage = f"Epoch {epoch + 1} of {recipe.epochs}"
            report(Progress(stage, done, steps, total_loss / done, val_loss, epoch + 1))
        if val_loss is not None and (not best or val_loss < best["loss"]):
            best = {"loss": val_loss, "epochs_done": epoch + 1, "network": deepcopy(averaged.state_dict())}
        run.save_checkpoint(
            epochs_done=epoch + 1,
            network=network.state_dict(),
            optimiser=optimiser.state_dict(),
            average=averaged.state_dict(),
            best=best,
        )


def _step(optimiser: torch.optim.Optimizer, loss: Tensor) -> float:
    loss.backward()
    torch.nn.utils.clip_grad_norm_([each for group in optimiser.param_groups for each in group["params"]], 10)
    optimiser.step()
    optimiser.zero_grad()
    return loss.item()


def frozen_modules(network: Network, recipe: Recipe) -> nn.ModuleList:
    if not recipe.backbone_learning_rate:
        return nn.ModuleList([network.backbone])
    if recipe.freeze > len(layers := list(network.backbone.children())):
        raise RecipeError(f"freeze is {recipe.freeze}, and the backbone of {recipe.architecture} has {len(layers)}.")
    frozen, modules = nn.ModuleList(layers[: recipe.freeze]), dict(network.backbone.named_modules())
    for pattern in recipe.frozen_layers:
        if not (names := fnmatch.filter(modules, pattern)):
            raise RecipeError(f"frozen_layers names {pattern}, which the backbone lacks.")
        frozen.extend(modules[name] for name in names)
    return frozen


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


def _schedule(recipe: Recipe, progress: float) -> float:
    if recipe.schedule == "constant":
        return 1
    return min(progress / WARM_UP, 0.02 + 0.49 * (1 + math.cos(math.pi * progress)))
