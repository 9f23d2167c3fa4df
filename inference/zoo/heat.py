"""A fire / no-fire classifier that says where: it scores each cell of a feature map, then pools the scores."""

import math

import torch
from timm.layers import LayerNorm2d
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from inference.zoo.backbones import Standardise, pyramid_backbone
from inference.zoo.classifier import Classifier
from inference.zoo.weights import Pretrained

LABEL_SMOOTHING = 0.02


class HeatHead(nn.Module):
    def __init__(self, channels: int, raw_tokens: bool, hidden: int = 128) -> None:
        super().__init__()
        # A transformer's tokens differ in scale by orders of magnitude, from token to token and channel to channel.
        norms = [LayerNorm2d(channels, affine=False), nn.BatchNorm2d(channels, affine=False)] if raw_tokens else []
        self.normalise = nn.Sequential(*norms)
        self.dropout = nn.Dropout2d(0.2)
        self.cell = nn.Conv2d(channels, hidden, 1)
        self.scene = nn.Conv2d(channels, hidden, 1, bias=False)
        self.score = nn.Conv2d(hidden, 1, 1)

    def forward(self, features: Tensor) -> Tensor:
        """A logit per cell. Each cell also sees the whole scene, which is what tells a fog bank from a plume."""
        features = self.dropout(self.normalise(features))
        heat: Tensor = self.score(torch.relu(self.cell(features) + self.scene(features.mean((2, 3), keepdim=True))))
        return heat


class HeatClassifier(Classifier):
    def __init__(self, backbone_name: str, pretrained: Pretrained, transformer_side: int | None = None) -> None:
        super().__init__()
        self.standardise = Standardise()
        options = {"img_size": transformer_side} if transformer_side else {}
        self.backbone, (channels,) = pyramid_backbone(backbone_name, 1, pretrained, **options)
        self.head = HeatHead(channels, raw_tokens=bool(transformer_side))

    def features(self, pictures: Tensor) -> Tensor:
        features: Tensor = self.backbone(self.standardise(pictures))[0]
        return features

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        heat = self.head(self.features(pictures))
        return _pool(heat), heat

    def head_loss(self, features: Tensor, targets: dict[str, Tensor]) -> Tensor:
        truth = targets["has_fire"] * (1 - 2 * LABEL_SMOOTHING) + LABEL_SMOOTHING
        return binary_cross_entropy_with_logits(_pool(self.head(features)), truth)


def _pool(heat: Tensor) -> Tensor:
    """A soft maximum: one burning cell is enough."""
    return heat.flatten(1).logsumexp(1) - math.log(8)
