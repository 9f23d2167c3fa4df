"""The papers' pretrained classifiers: one or two ImageNet backbones, average pooling, and a small head."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from inference.zoo.backbones import Trunk
from inference.zoo.classifier import Classifier
from inference.zoo.weights import Pretrained


class GaussianDropout(nn.Module):
    """As Keras defines it: noise around 1, with the variance that dropout at this rate would add."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.spread = math.sqrt(rate / (1 - rate))

    def forward(self, features: Tensor) -> Tensor:
        return features * (1 + self.spread * torch.randn_like(features)) if self.training else features


class SideBySide(nn.ModuleList):
    def forward(self, pictures: Tensor) -> Tensor:
        first, *others = (trunk(pictures) for trunk in self)
        # Backbones round an odd side differently.
        return torch.cat([first, *(interpolate(each, tuple(map(int, first.shape[2:]))) for each in others)], 1)


class PooledClassifier(Classifier):
    def __init__(
        self, names: Sequence[str], pretrained: Pretrained, size_wh: tuple[int, int], dense: int, dropout: float
    ) -> None:
        super().__init__()
        trunks = [Trunk(name, pretrained, size_wh) for name in names]
        channels = sum(trunk.channels for trunk in trunks)
        hidden = [nn.Conv2d(channels, dense, 1), nn.ReLU()] if dense else []
        self.backbone = SideBySide(trunks)
        self.head = nn.Sequential(GaussianDropout(dropout), *hidden, nn.Conv2d(dense or channels, 1, 1))

    def features(self, pictures: Tensor) -> Tensor:
        return super().features(pictures).mean((2, 3), keepdim=True)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """The heat map is the head's verdict on each cell, as if that filled the picture."""
        cells = self.backbone(pictures)
        return self.head(cells.mean((2, 3), keepdim=True)).flatten(), self.head(cells)
