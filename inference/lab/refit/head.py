"""A few more hidden units in the head, which can only lower a cell's logit."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import smooth_l1_loss, softplus

from inference.boxes import Floats
from inference.lab.refit.tap import Look

LAYERS = ("cell.weight", "cell.bias", "scene.weight", "score.weight")
UNITS = 8
EPOCHS, STEPS, BATCH = 20, 15, 64
LEARNING_RATE, DECAY = 0.000375, 8.0
QUIET = 3.0  # logits under the alert threshold, to which a false alarm is pushed
SPARE = 0.7  # the share of its margin over that threshold which a fire may lose
FIRE_WEIGHT = 4.0


class Refitting:
    def __init__(self, false_alarms: Sequence[Look], fires: Sequence[Look]) -> None:
        self._false_alarms, self._fires = _Batches(false_alarms), _Batches(fires)
        cells = self._fires.cells.flatten(0, 1).float()
        self._centre, self._spread = cells.mean(0), cells.var(0).mean().sqrt()
        torch.manual_seed(0)
        self._units = nn.Linear(2 * len(self._centre), UNITS)
        nn.init.normal_(self._units.weight, std=0.001)
        nn.init.constant_(self._units.bias, 0.05)

    def epochs(self) -> Iterator[dict[str, float]]:
        """The two losses of each."""
        optimiser = torch.optim.Adam(self._units.parameters(), LEARNING_RATE)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, EPOCHS * STEPS)
        for _ in range(EPOCHS):
            totals = np.zeros(2)
            for _ in range(STEPS):
                fall, margin = self._falls(self._false_alarms)
                alarming = softplus(margin + QUIET - fall).mean()
                fall, margin = self._falls(self._fires)
                fading = smooth_l1_loss((fall - SPARE * margin.relu()).relu(), torch.zeros(BATCH), beta=0.2)
                optimiser.zero_grad()
                (alarming + FIRE_WEIGHT * fading + DECAY * self._units.weight.square().sum()).backward()
                optimiser.step()
                schedule.step()
                totals += alarming.item(), fading.item()
            yield dict(zip(("False alarms", "Fires"), (totals / STEPS).tolist(), strict=True))

    @torch.no_grad()
    def widened(self, head: Mapping[str, Floats]) -> dict[str, Floats]:
        """The head's layers with the new units added."""
        cell, scene = (self._units.weight / self._spread).chunk(2, dim=1)
        added = {
            "cell.weight": cell[..., None, None],
            "cell.bias": self._units.bias - (cell + scene) @ self._centre,
            "scene.weight": scene[..., None, None],
            "score.weight": -torch.ones(1, UNITS, 1, 1),
        }
        return {name: np.concatenate([head[name], added[name].numpy()], int(name == "score.weight")) for name in LAYERS}

    def _falls(self, of: "_Batches") -> tuple[Tensor, Tensor]:
        """For a random batch: how far each window's logit falls, and its frame's margin."""
        chosen = torch.randint(len(of.margins), (BATCH,))
        cells, scenes = ((each[chosen].float() - self._centre) / self._spread for each in (of.cells, of.scenes))
        both = torch.cat([cells, scenes[:, None].expand_as(cells)], dim=2)
        lowering = self._units(both).relu().sum(2)
        before = of.cell_logits[chosen]
        return before.logsumexp(1) - (before - lowering).logsumexp(1), of.margins[chosen]


class _Batches:
    def __init__(self, looks: Sequence[Look]) -> None:
        self.cells, self.scenes, self.cell_logits = (
            torch.from_numpy(np.stack([getattr(each, name) for each in looks]))
            for name in ("cells", "scene", "cell_logits")
        )
        self.margins = torch.tensor([each.margin for each in looks])
