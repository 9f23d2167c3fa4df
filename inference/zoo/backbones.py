"""Pretrained feature extractors from timm."""

from collections.abc import Sequence
from typing import Any

import torch
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn

from inference.zoo.weights import Pretrained, timm_network

FIXED_SIZE = ("swin", "efficientformer")


class Standardise(nn.Module):
    """From 0..1 to what ImageNet backbones expect. Part of the network, so every package takes the same input."""

    mean: Tensor
    std: Tensor

    def __init__(
        self, mean: Sequence[float] = IMAGENET_DEFAULT_MEAN, std: Sequence[float] = IMAGENET_DEFAULT_STD
    ) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(mean).view(1, 3, 1, 1), persistent=False)
        self.register_buffer("std", torch.tensor(std).view(1, 3, 1, 1), persistent=False)

    def forward(self, pictures: Tensor) -> Tensor:
        return (pictures - self.mean) / self.std


class Trunk(nn.Module):
    """An ImageNet classifier up to its last feature map."""

    def __init__(self, name: str, pretrained: Pretrained, size_wh: tuple[int, int]) -> None:
        super().__init__()
        options = {"img_size": size_wh[::-1]} if name.startswith(FIXED_SIZE) else {}
        self.network = timm_network(name, pretrained, num_classes=0, **options)
        self.network.pre_logits = self.network.head = nn.Identity()  # VGG's dense layers, nine tenths of its weights
        self.standardise = Standardise(self.network.pretrained_cfg["mean"], self.network.pretrained_cfg["std"])
        self.channels: int = self.network.num_features

    def forward(self, pictures: Tensor) -> Tensor:
        features: Tensor = self.network.forward_features(self.standardise(pictures))
        return features.permute(0, 3, 1, 2) if getattr(self.network, "output_fmt", "") == "NHWC" else features


def pyramid_backbone(name: str, levels: int, pretrained: Pretrained, **options: Any) -> tuple[nn.Module, list[int]]:
    """A network that returns its last `levels` feature maps, and the channel count of each."""
    backbone = timm_network(name, pretrained, features_only=True, out_indices=tuple(range(-levels, 0)), **options)
    return backbone, backbone.feature_info.channels()
