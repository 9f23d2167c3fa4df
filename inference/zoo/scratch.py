"""The papers' small classifiers, which learn from nothing: convolutions, then dense layers on the flattened map."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from inference.zoo.classifier import Classifier

L2 = 0.01  # Keras' default; the paper gives no figure


class FlatClassifier(Classifier):
    def __init__(self, layers: list[nn.Module], dense: Sequence[int], size_wh: tuple[int, int]) -> None:
        super().__init__()
        self.backbone = nn.Sequential(*layers)
        with torch.no_grad():
            width = self.backbone(torch.zeros(1, 3, *size_wh[::-1])).numel()
        hidden = [layer for pair in pairwise((width, *dense)) for layer in (nn.Linear(*pair), nn.ReLU())]
        self.head = nn.Sequential(nn.Flatten(), *hidden, nn.Linear(dense[-1], 1))
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:  # as Keras starts them
                nn.init.xavier_uniform_(layer.weight)
                nn.init.zeros_(layer.bias)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """It cannot say where, so its heat map is one cell."""
        logits = self.head(self.features(pictures))
        return logits.flatten(), logits.view(-1, 1, 1, 1)


class CnnSvm(FlatClassifier):
    def __init__(self, size_wh: tuple[int, int]) -> None:
        super().__init__([*_block(3, 32), *_block(32, 64), *_block(64, 128, padding=0)], (16,), size_wh)

    def head_loss(self, features: Tensor, targets: dict[str, Tensor]) -> Tensor:
        margins: Tensor = self.head(features).flatten() * (2 * targets["has_fire"] - 1)
        *_, output_weights, _ = self.head.parameters()
        return torch.relu(1 - margins).mean() + L2 * output_weights.square().sum()


def vgg7(size_wh: tuple[int, int]) -> FlatClassifier:
    return FlatClassifier([*_block(3, 64, 64), *_block(64, 128, 128)], (16, 16), size_wh)


def vgg10(size_wh: tuple[int, int]) -> FlatClassifier:
    return FlatClassifier([*_block(3, 64, 64), *_block(64, 128, 128), *_block(128, 256, 256, 256)], (16, 16), size_wh)


def lenet5(size_wh: tuple[int, int]) -> FlatClassifier:
    layers = [*_block(3, 6, kernel=5, padding=0), *_block(6, 16, kernel=5, padding=0)]
    return FlatClassifier(layers, (120, 84), size_wh)


def _block(*widths: int, kernel: int = 3, padding: int = 1) -> list[nn.Module]:
    pairs = [(nn.Conv2d(a, b, kernel, padding=padding), nn.ReLU(inplace=True)) for a, b in pairwise(widths)]
    return [*(layer for pair in pairs for layer in pair), nn.MaxPool2d(2)]
