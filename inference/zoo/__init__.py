"""The architectures that a recipe can name. Each takes RGB in 0..1, channels first."""

from collections.abc import Callable

from inference.zoo.heat import HeatClassifier
from inference.zoo.yolo import Yolo

Network = Yolo | HeatClassifier

MOBILENET_V4 = "mobilenetv4_conv_small.e2400_r224_in1k"
DINO_V2 = "vit_small_patch14_dinov2.lvd142m"

# Each is called with the class count, the training picture's side, and whether to fetch pretrained weights.
ARCHITECTURES: dict[str, Callable[[int, int, bool], Network]] = {
    "yolo-mobilenet-v4": lambda classes, _, pretrained: Yolo(MOBILENET_V4, classes, pretrained),
    "heat-mobilenet-v4": lambda _, __, pretrained: HeatClassifier(MOBILENET_V4, pretrained),
    "heat-dino-v2": lambda _, side, pretrained: HeatClassifier(DINO_V2, pretrained, transformer_side=side),
}
