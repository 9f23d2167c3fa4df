"""What a run minimises: the loss on a batch of its pictures, or of their cached features."""

from collections.abc import Callable
from typing import cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from inference.training.batches import collate, frozen_features
from inference.training.run import Run
from inference.training.samples import Samples
from inference.zoo import Network
from inference.zoo.classifier import Classifier


class Objective:
    def __init__(self, network: Network, samples: Samples, run: Run, on_progress: Callable[[int], None]) -> None:
        self._samples = samples
        self._device = next(network.parameters()).device
        self._precision = torch.autocast(self._device.type, torch.bfloat16, enabled=run.bfloat16)
        self._cached = None
        if isinstance(network, Classifier) and not samples.recipe.backbone_learning_rate:
            with self._precision:
                self._cached = frozen_features(network, samples, run.cache, on_progress)

    @property
    def is_cached(self) -> bool:
        return self._cached is not None

    def batches(self, order: NDArray[np.int64]) -> list[NDArray[np.int64]]:
        return np.array_split(order, max(len(order) // self._samples.recipe.batch, 1))

    def loss(self, network: Network, batch: NDArray[np.int64], epoch: int = 0) -> Tensor:
        if self._cached:
            features, truth = self._cached
            targets = {"has_fire": truth["has_fire"][batch].to(self._device)}
            return cast(Classifier, network).head_loss(features[batch].to(self._device).float(), targets)
        pictures, targets = collate([self._samples.make(self._samples.slots[index], epoch) for index in batch])
        with self._precision:
            return network.loss(
                pictures.to(self._device), {key: each.to(self._device) for key, each in targets.items()}
            )

    @torch.no_grad()
    def mean_loss(self, network: Network) -> float:
        batches = self.batches(np.arange(count := len(self._samples.slots)))
        return sum(self.loss(network.eval(), batch).item() * len(batch) for batch in batches) / count
