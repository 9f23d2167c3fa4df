"""Pretrained feature extractors from timm."""

import logging
from typing import Any

import timm
import torch
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn


class WeightsUnavailableError(Exception):
    pass


class Standardise(nn.Module):
    """From 0..1 to what ImageNet backbones expect. Part of the network, so every package takes the same input."""

    mean: Tensor
    std: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(IMAGENET_DEFAULT_MEAN).view(1, 3, 1, 1), persistent=False)
        self.register_buffer("std", torch.tensor(IMAGENET_DEFAULT_STD).view(1, 3, 1, 1), persistent=False)

    def forward(self, pictures: Tensor) -> Tensor:
        return (pictures - self.mean) / self.std


def pyramid_backbone(name: str, levels: int, pretrained: bool, **options: Any) -> tuple[nn.Module, list[int]]:
    """A network that returns its last `levels` feature maps, and the channel count of each."""
    logging.getLogger("timm").setLevel(logging.ERROR)  # it warns that the ImageNet head goes unused
    try:
        backbone = timm.create_model(
            name, pretrained=pretrained, features_only=True, out_indices=tuple(range(-levels, 0)), **options
        )
    except OSError as error:
        raise WeightsUnavailableError(f"The pretrained weights of {name} could not be fetched: {error}") from error
    return backbone, backbone.feature_info.channels()
