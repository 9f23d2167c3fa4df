"""The peers' entries, each at its best: with every core, with normalisation folded in, and with no padding."""

import contextlib
import sys
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
import yaml
from timm.layers import BatchNormAct2d
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval
from ultralytics import YOLO
from ultralytics.nn.tasks import DetectionModel

from benchmarks.peers.ours import CONFIDENCE, CORES, Entry
from inference.serving.package import Package, package_folder
from inference.training.recipe import load_recipe
from inference.training.run import Run

CARD = Package.open(package_folder("rgb-detector")).card
FLAME = CARD.classes.index("fire")


class ShippedDetector(DetectionModel):
    """The shipped detector's float weights, as a model that Ultralytics can run and export."""

    def __init__(self) -> None:
        nn.Module.__init__(self)
        recipe = load_recipe(CARD.name).model_copy(update={"start_from": CARD.name})
        network: Any = Run(recipe, Path()).initial_network().eval()
        _fold_normalisation(network.backbone)
        self.model = nn.Sequential(network.standardise, network.backbone, *network.model)
        self.stride, self.names = network.model[-1].stride, dict(enumerate(CARD.classes))
        self.yaml, self.task = {"yaml_file": "shipped.yaml"}, "detect"
        self.args = {"imgsz": CARD.preprocessing.side, "data": ""}

    def predict(self, pictures: Tensor, *_: Any, **__: Any) -> Any:
        return self.model(pictures)


def on_pytorch() -> Entry:
    return _entry(_shipped(), CARD.preprocessing.side)


def on_openvino(exported: Path, shape_hw: tuple[int, int]) -> Entry:
    return _entry(YOLO(exported, task="detect"), shape_hw)


def yolov5n() -> Entry:
    """With our two classes, and untrained, so it finds nothing and spends nothing on overlapping boxes."""
    model = YOLO("yolov5n.yaml")
    model.model = DetectionModel("yolov5n.yaml", nc=len(CARD.classes), verbose=False)
    return _entry(model, 640)


def sahi(exported: Path, slice_side: int) -> Entry:
    from sahi.models.ultralytics import UltralyticsDetectionModel
    from sahi.predict import get_sliced_prediction

    model = UltralyticsDetectionModel(
        model=YOLO(exported, task="detect"),
        confidence_threshold=CONFIDENCE,
        image_size=CARD.preprocessing.side,
        device="cpu",
    )

    def has_flame(path: Path) -> bool:
        found = get_sliced_prediction(str(path), model, slice_side, slice_side, verbose=0).object_prediction_list
        return any(each.category.id == FLAME for each in found)

    return lambda folder: [has_flame(path) for path in sorted(folder.iterdir())]


def export_int8(shape_hw: tuple[int, int], data: Path, folder: Path) -> Path:
    """Ultralytics' own export, for one shape."""
    folder.mkdir()
    (pictures := folder / "images").mkdir()
    for path in sorted(data.glob("boxes/images/val/*.jpg"))[::8]:
        (pictures / path.name).symlink_to(path.resolve())
    described = {"train": "images", "val": "images", "names": list(CARD.classes)}
    (folder / "data.yaml").write_text(yaml.safe_dump(described))
    with contextlib.chdir(folder), contextlib.redirect_stdout(sys.stderr):
        name: str = _shipped().export(format="openvino", quantize=8, imgsz=shape_hw, data=folder / "data.yaml")
    return folder / name


def _shipped() -> YOLO:
    detector = ShippedDetector()  # first: building another family changes every later head in the process
    model = YOLO("yolo11n.yaml")
    model.model = detector
    return model


def _entry(model: YOLO, size: int | tuple[int, int]) -> Entry:
    model.predict(torch.zeros(64, 64, 3, dtype=torch.uint8).numpy(), imgsz=size, verbose=False)
    torch.set_num_threads(CORES)  # the first prediction set it to one fewer
    options = {"imgsz": size, "conf": CONFIDENCE, "stream": True, "verbose": False}
    return lambda folder: [FLAME in result.boxes.cls for result in model.predict(folder, **options)]


def _fold_normalisation(backbone: nn.Module) -> None:
    """As Ultralytics does for its own layers."""
    for block in list(backbone.modules()):
        for (conv_name, conv), (norm_name, norm) in pairwise(list(block.named_children())):
            if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                setattr(block, conv_name, fuse_conv_bn_eval(conv, norm))
                setattr(block, norm_name, norm.act if isinstance(norm, BatchNormAct2d) else nn.Identity())
