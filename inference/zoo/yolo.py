"""YOLO's neck and head, from Ultralytics, on a pretrained timm backbone."""

from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate
from ultralytics.nn.modules import SPPF, C2f, Conv, Detect
from ultralytics.utils.loss import v8DetectionLoss

from inference.zoo.backbones import Standardise, pyramid_backbone
from inference.zoo.weights import Pretrained

STRIDES = (8, 16, 32)
WIDTHS = (48, 80, 128)


class Neck(nn.Module):
    """Path aggregation: meaning flows down to the fine level, then position flows back up."""

    def __init__(self, channels: list[int]) -> None:
        super().__init__()
        fine, middle, coarse = WIDTHS
        self.context = nn.Sequential(Conv(channels[2], coarse), SPPF(coarse, coarse))
        # Joined maps share one INT8 scale, so the backbone's are first brought into the neck's range.
        self.enter_middle, self.enter_fine = Conv(channels[1], middle), Conv(channels[0], fine)
        self.down_middle = C2f(coarse + middle, middle)
        self.down_fine = C2f(middle + fine, fine)
        self.shrink_fine = Conv(fine, fine, 3, 2)
        self.up_middle = C2f(fine + middle, middle)
        self.shrink_middle = Conv(middle, middle, 3, 2)
        self.up_coarse = C2f(middle + coarse, coarse)

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        coarse = self.context(levels[2])
        middle = self.down_middle(torch.cat([interpolate(coarse, scale_factor=2.0), self.enter_middle(levels[1])], 1))
        fine = self.down_fine(torch.cat([interpolate(middle, scale_factor=2.0), self.enter_fine(levels[0])], 1))
        middle = self.up_middle(torch.cat([self.shrink_fine(fine), middle], 1))
        coarse = self.up_coarse(torch.cat([self.shrink_middle(middle), coarse], 1))
        return [fine, middle, coarse]


class Detector(nn.Module):
    """Ultralytics' loss looks for the head at `model[-1]`, and for its gains in `args`."""

    backbone: nn.Module
    model: nn.Sequential
    args = SimpleNamespace(box=7.5, cls=0.5, dfl=1.5)

    def _predict(self, pictures: Tensor) -> Any:
        raise NotImplementedError

    def forward(self, pictures: Tensor) -> Tensor:
        """Batch x (centre x, centre y, width, height, a score per class) x anchors, as Ultralytics exports."""
        decoded: Tensor = self._predict(pictures)[0]
        return decoded

    def loss(self, pictures: Tensor, targets: dict[str, Tensor]) -> Tensor:
        parts: Tensor = v8DetectionLoss(self)(self._predict(pictures), targets)[0]
        return parts.sum() / len(pictures)


class Yolo(Detector):
    args = SimpleNamespace(box=7.5, cls=1.0, dfl=1.5)

    def __init__(self, backbone_name: str, class_count: int, pretrained: Pretrained) -> None:
        super().__init__()
        self.standardise = Standardise()
        self.backbone, channels = pyramid_backbone(backbone_name, len(STRIDES), pretrained)
        detect = Detect(class_count, reg_max=12, ch=WIDTHS)
        detect.stride = torch.tensor(STRIDES, dtype=torch.float32)
        detect.dynamic = True
        detect.bias_init()
        self.model = nn.Sequential(Neck(channels), detect)
        for layer in list(self.model.modules()):
            if isinstance(layer, Conv):
                layer.act = nn.ReLU6(inplace=True)  # bounded, unlike SiLU, so eight bits lose little of it

    def _predict(self, pictures: Tensor) -> Any:
        return self.model(self.backbone(self.standardise(pictures)))
