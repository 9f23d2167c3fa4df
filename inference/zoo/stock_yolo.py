"""Ultralytics' own detectors, built from its own definitions."""

from typing import Any
from unittest.mock import patch

from torch import Tensor, nn
from ultralytics.nn.modules import Detect
from ultralytics.nn.tasks import DetectionModel, yaml_model_load

from inference.zoo.weights import Pretrained, load_coco
from inference.zoo.yolo import Detector

SIZES = {
    "yolov5": "nsmlx",
    "yolov6": "nsmlx",
    "yolov8": "nsmlx",
    "yolov9": "tsmce",
    "yolov10": "nsmblx",
    "yolo11": "nsmlx",
    "yolo12": "nsmlx",
    "yolo26": "nsmlx",
}
NAMES = tuple(family + size for family, sizes in SIZES.items() for size in sizes)


class StockYolo(Detector):
    def __init__(self, name: str, class_count: int, pretrained: Pretrained) -> None:
        super().__init__()
        # Building an older family sets this on the class, which would change every later head in the process.
        with patch.object(Detect, "legacy", Detect.legacy):
            whole = DetectionModel(yaml_model_load(f"{name}.yaml") | {"nc": class_count}, verbose=False)
        if pretrained:
            load_coco(whole, name, pretrained)
        layers, depth = list(whole.model), len(whole.yaml["backbone"])
        # Serving suppresses overlaps itself, so the branch with which v10 and 26 avoid that is left out.
        layers[-1].one2one_cv2 = layers[-1].one2one_cv3 = None
        layers[-1].dynamic = True
        self.backbone, self.model = nn.Sequential(*layers[:depth]), nn.Sequential(*layers[depth:])

    def _predict(self, pictures: Tensor) -> Any:
        outputs: list[Any] = [pictures]
        layer: Any
        for layer in (*self.backbone.children(), *self.model):
            # `f` counts layers: from the first, or back from this one.
            sources = [outputs[f + (f >= 0)] for f in ([layer.f] if isinstance(layer.f, int) else layer.f)]
            outputs.append(layer(sources[0] if isinstance(layer.f, int) else sources))
        return outputs[-1]
