"""The architectures that a recipe can name. Each takes RGB in 0..1, channels first."""

from collections.abc import Callable
from dataclasses import dataclass

from inference.zoo import scratch, stock_yolo
from inference.zoo.classifier import Classifier
from inference.zoo.heat import HeatClassifier
from inference.zoo.pooled import PooledClassifier
from inference.zoo.weights import Pretrained
from inference.zoo.yolo import Detector, Yolo

Network = Detector | Classifier

MOBILENET_V4 = "mobilenetv4_conv_small.e2400_r224_in1k"
DINO_V2 = "vit_small_patch14_dinov2.lvd142m"
DENSENET_201 = "densenet201.tv_in1k"


@dataclass(frozen=True)
class Order:
    """What a recipe asks of an architecture."""

    class_count: int
    size_wh: tuple[int, int]
    pretrained: Pretrained


@dataclass(frozen=True)
class Architecture:
    build: Callable[[Order], Network]
    detects: bool = False
    fixed_size: bool = False
    """Served stretched to the size at which it learnt."""
    has_pretrained: bool = True
    note: str = ""


def _pooled(*names: str, dense: int = 0, dropout: float = 0) -> Architecture:
    return Architecture(
        lambda o: PooledClassifier(names, o.pretrained, o.size_wh, dense, dropout),
        fixed_size=True,
        note=" + ".join(names),
    )


def _from_scratch(build: Callable[[tuple[int, int]], Classifier]) -> Architecture:
    return Architecture(lambda o: build(o.size_wh), fixed_size=True, has_pretrained=False, note="From scratch")


def _stock(name: str) -> Architecture:
    note = "Anchor-free: not the paper's 1.8 M model" if name == "yolov5n" else ""
    return Architecture(lambda o: stock_yolo.StockYolo(name, o.class_count, o.pretrained), detects=True, note=note)


ARCHITECTURES: dict[str, Architecture] = {
    "yolo-mobilenet-v4": Architecture(lambda o: Yolo(MOBILENET_V4, o.class_count, o.pretrained), detects=True),
    "heat-mobilenet-v4": Architecture(lambda o: HeatClassifier(MOBILENET_V4, o.pretrained)),
    "heat-dino-v2": Architecture(lambda o: HeatClassifier(DINO_V2, o.pretrained, transformer_side=o.size_wh[0])),
    "dc-fire": _pooled(DENSENET_201, "efficientnet_b5.sw_in12k_ft_in1k", dropout=0.3),
    "dc-fire-b0": _pooled(DENSENET_201, "efficientnet_b0.ra_in1k", dropout=0.3),
    "ct-fire": _pooled("regnety_160.tv2_in1k", "efficientformerv2_l.snap_dist_in1k", dropout=0.3),
    "lenet5": _from_scratch(scratch.lenet5),
    "xception": _pooled("legacy_xception.tf_in1k"),
    "mobilenet-v2": _pooled("mobilenetv2_100.ra_in1k"),
    "resnet18": _pooled("resnet18.a1_in1k"),
    "resnext50": _pooled("resnext50_32x4d.a1_in1k"),
    "swin-v2": _pooled("swinv2_tiny_window8_256.ms_in1k"),
    "vgg7": _from_scratch(scratch.vgg7),
    "vgg10": _from_scratch(scratch.vgg10),
    "cnn-svm": _from_scratch(scratch.CnnSvm),
    "vgg16": _pooled("vgg16.tv_in1k", dense=512),
    "vgg19": _pooled("vgg19.tv_in1k", dense=512),
    "resnet101": _pooled("resnet101.a1h_in1k", dense=512),
    **{name: _stock(name) for name in stock_yolo.NAMES},
}
