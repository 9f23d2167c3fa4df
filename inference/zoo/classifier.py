"""What every fire / no-fire classifier has in common: a backbone whose features can be cached, and a head on them."""

from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits


class Classifier(nn.Module):
    """`forward` gives the logit of fire for each picture, and for each of its cells."""

    backbone: nn.Module
    head: nn.Module

    def features(self, pictures: Tensor) -> Tensor:
        """All that the head needs to learn from."""
        features: Tensor = self.backbone(pictures)
        return features

    def loss(self, pictures: Tensor, targets: dict[str, Tensor]) -> Tensor:
        return self.head_loss(self.features(pictures), targets)

    def head_loss(self, features: Tensor, targets: dict[str, Tensor]) -> Tensor:
        return binary_cross_entropy_with_logits(self.head(features).flatten(), targets["has_fire"])
