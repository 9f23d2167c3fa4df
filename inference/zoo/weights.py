"""Where pretrained weights come from. Where they cannot be had the run stops: it never goes on with random ones."""

import logging
from pathlib import Path
from typing import Any

import timm
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError
from safetensors import SafetensorError
from torch import Tensor, nn
from ultralytics.nn.tasks import torch_safe_load

Pretrained = bool | Path
"""False for random weights, True for Hugging Face's, or a folder that holds them."""

COCO_REPOSITORIES = {"yolov5": "Ultralytics/YOLOv5", "yolov8": "Ultralytics/YOLOv8", "yolo11": "Ultralytics/YOLO11"}


class WeightsUnavailableError(Exception):
    def __init__(self, file: str, reason: object) -> None:
        super().__init__(file, str(reason))

    def __str__(self) -> str:
        file, reason = self.args
        return f"No pretrained weights: {reason}\nPut {file} in a folder, and name that with --weights."


def timm_network(name: str, pretrained: Pretrained, **options: Any) -> Any:
    logging.getLogger("timm").setLevel(logging.ERROR)  # it warns that the ImageNet head goes unused
    file = f"{name}.safetensors"
    if isinstance(pretrained, Path):
        options["pretrained_cfg_overlay"] = {"file": str(pretrained / file)}
    try:
        network = timm.create_model(name, pretrained=bool(pretrained), **options)
    except (OSError, RuntimeError, SafetensorError) as error:
        raise WeightsUnavailableError(file, error) from error
    return network


def load_coco(network: nn.Module, name: str, pretrained: Pretrained) -> None:
    """Into an Ultralytics model. The layers that score classes start anew, as there are fewer classes."""
    file = f"{name}u.pt" if name.startswith("yolov5") else f"{name}.pt"
    path = pretrained / file if isinstance(pretrained, Path) else _from_hub(name, file)
    if not path.is_file():  # Ultralytics would go looking for it online
        raise WeightsUnavailableError(file, f"{path} is missing.")
    try:
        checkpoint = torch_safe_load(path.absolute(), safe_only=True)[0]
        state: dict[str, Tensor] = (checkpoint.get("ema") or checkpoint["model"]).float().state_dict()
    except (TypeError, KeyError, AttributeError, RuntimeError, OSError) as error:
        raise WeightsUnavailableError(file, error) from error
    own = network.state_dict()
    fitting = {key: tensor for key, tensor in state.items() if key in own and own[key].shape == tensor.shape}
    if any("cv3." not in key for key in own.keys() - fitting.keys()):
        raise WeightsUnavailableError(file, f"{path} is not a {name}.")
    network.load_state_dict(fitting, strict=False)


def _from_hub(name: str, file: str) -> Path:
    if (family := name[:-1]) not in COCO_REPOSITORIES:
        raise WeightsUnavailableError(file, f"only those of {', '.join(COCO_REPOSITORIES)} are fetched.")
    try:
        return Path(hf_hub_download(COCO_REPOSITORIES[family], file))
    except (OSError, EntryNotFoundError) as error:
        raise WeightsUnavailableError(file, error) from error
